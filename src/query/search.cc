#include "query/search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <set>

#include "model/aliases.h"
#include "model/errors.h"
#include "projections/members.h"
#include "store/keys.h"

namespace poolbook {
namespace {

constexpr std::size_t max_suggestions = 3;
constexpr std::size_t max_asked_bytes = 1024;

// In the order in which they are shown.
constexpr auto kinds_by_table = std::to_array<std::pair<std::size_t, std::string_view>>({
    {table_of<Pool>(), "Pool"},
    {table_of<Cluster>(), "Cluster"},
    {table_of<Node>(), "Node"},
    {table_of<Machine>(), "Machine"},
    {table_of<Member>(), "Instance"},
    {table_of<HealthCheck>(), "MachineHealthCheck"},
});

std::size_t kind_place(const Named& named) {
  return std::ranges::find(kinds_by_table, named.table, [](const auto& kind) { return kind.first; }) -
         kinds_by_table.begin();
}

std::string_view searched_kind(const Named& named) { return kinds_by_table.at(kind_place(named)).second; }

std::string shown_name(const Named& named) {
  return named.table == table_of<Pool>() ? PoolKey::from_text(named.name).name() : named.name;
}

std::string shown_kind(const Alias& alias) {
  if (alias.of.table == table_of<Pool>()) return std::string{alias.pool.kind()};
  const bool is_claim = alias.of.table == table_of<Machine>() && alias.pool.kind() == node_pool_kind;
  return std::string{is_claim ? "NodeClaim" : searched_kind(alias.of)};
}

bool has_part(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

char closeness(std::string_view text, std::string_view asked) {
  return answers_to(text, asked) ? '0' : text.starts_with(asked) ? '1' : '2';
}

std::string result_key(const Alias& alias, std::string_view asked) {
  const std::string rank{closeness(alias.text, asked), static_cast<char>(kind_place(alias.of))};
  return Key{}.raw(rank).name(alias.text).name(alias.of.cluster.text()).name(alias.of.name).string();
}

// Each object is shown once: by its closest alias, and among equals by its name.
bool is_shown_otherwise(const Alias& alias, std::string_view asked) {
  const std::vector<std::string> others = aliases_of(shown_name(alias.of), alias.provider_id);
  bool is_ahead = true;
  return std::ranges::any_of(others, [&](const std::string& other) {
    is_ahead = is_ahead && other != alias.text;
    const int lead = closeness(alias.text, asked) - closeness(other, asked);
    return has_part(other, asked) && (lead > 0 || (lead == 0 && is_ahead));
  });
}

Page<Alias> search_aliases(const ReadSnapshot& snapshot, std::string_view asked, const auto& wanted,
                           const PageRequest& request) {
  const auto is_earlier = [&](const std::string& one, const std::string& other) {
    return request.descending ? one > other : one < other;
  };
  std::map<std::string, Alias, decltype(is_earlier)> best{is_earlier};
  for_each_alias(
      snapshot, "", [&](std::string_view text) { return has_part(text, asked); },
      [&](Alias alias) {
        std::string key = result_key(alias, asked);
        if (!wanted(alias) || is_shown_otherwise(alias, asked) || (request.start && is_earlier(key, *request.start)))
          return;
        best.emplace(std::move(key), std::move(alias));
        if (best.size() > request.limit + 1) best.erase(std::prev(best.end()));
      });
  Page<Alias> page;
  for (auto& [key, alias] : best) page.add(request, key, std::move(alias));
  return page;
}

// A Node can pass through a NodeGroup on its way to its own pool, or after it.
PoolKey pool_behind(const ReadSnapshot& snapshot, const Alias& alias) {
  if (!alias.pool.empty() || (alias.provider_id.empty() && alias.of.table != table_of<Node>())) return alias.pool;
  PoolKey group;
  for (const Alias& other :
       find_aliases(snapshot, alias_for(alias.provider_id.empty() ? alias.of.name : alias.provider_id))) {
    if (other.of.cluster != alias.of.cluster || other.pool.empty() || other.of.table == table_of<Pool>()) continue;
    if (other.pool.kind() != node_group_kind) return other.pool;
    group = other.pool;
  }
  return group;
}

bool exists_now(const ReadSnapshot& snapshot, const Alias& alias) {
  const Named& named = alias.of;
  const std::string key = named.table == table_of<Member>() ? member_key(alias.pool, named.name) : named.name;
  const auto is_it = [&](std::size_t table, std::string_view entry) { return table == named.table && entry == key; };
  State state;
  load_scope(snapshot, cluster_scope(named.cluster), snapshot.head().seq, state, is_it);
  const Scope& scope = state.scope(cluster_scope(named.cluster));
  const auto* member = scope.find<Member>(key);
  return member != nullptr ? !member->retired_at : scope.size() != 0;
}

}  // namespace

SearchPage search(const ReadSnapshot& snapshot, const SearchRequest& request) {
  const std::string asked = asked_alias(request.text);
  const auto is_of_kind = [&](const Alias& alias) {
    return !request.kind || shown_kind(alias) == *request.kind || searched_kind(alias.of) == *request.kind;
  };
  // A member that goes by the name of its Machine or its Node is found as that.
  const auto is_wanted = [&](const Alias& alias) {
    const bool is_instance = alias.of.table != table_of<Member>() || alias.of.name == alias.provider_id;
    return is_instance && request.filter.includes(alias.of.cluster) && is_of_kind(alias);
  };
  const auto wanted = [&](const Named& named) {
    return request.filter.includes(named.cluster) && is_of_kind({.of = named, .pool = PoolKey::from_text(named.name)});
  };
  const auto match_of = [&](const Alias& alias) {
    const ClusterId& cluster = alias.of.cluster;
    return SearchMatch{shown_kind(alias), shown_name(alias.of),
                       cluster,           PoolId::of(cluster, pool_behind(snapshot, alias)),
                       alias.text,        !exists_now(snapshot, alias)};
  };
  SearchPage page{transformed(search_aliases(snapshot, asked, is_wanted, request.page), match_of)};
  if (page.items.empty()) page.suggestions = nearest_aliases(snapshot, asked, wanted);
  return page;
}

std::string asked_alias(const std::string& text) {
  std::string asked = alias_for(boost::trim_copy(text));
  // Prometheus names an instance with its port. An IPv6 address has several colons.
  const std::size_t colon = asked.find(':');
  if (colon != std::string::npos && asked.find_first_not_of("0123456789", colon + 1) == std::string::npos)
    asked.resize(colon);
  if (asked.empty()) throw InputError("give 'q': a name, an instance ID or an IP address");
  if (asked.size() > max_asked_bytes) throw InputError(fmt::format("no name is longer than {} bytes", max_asked_bytes));
  return asked;
}

UnknownNameError::UnknownNameError(const std::string& message, std::vector<std::string> nearest)
    : NotFoundError(nearest.empty() ? message
                                    : fmt::format("{}; did you mean {}?", message, fmt::join(nearest, " or "))),
      suggestions(std::move(nearest)) {}

std::vector<std::string> nearest_aliases(const ReadSnapshot& snapshot, std::string_view asked,
                                         const NamedFilter& wanted) {
  const std::size_t most = std::min<std::size_t>(1 + asked.size() / 6, 4);
  std::size_t distance = 0;
  const auto is_near = [&](std::string_view text) {
    distance =
        std::min(typing_distance(asked, text, most), typing_distance(asked, text.substr(0, text.find('.')), most));
    return distance <= most || has_part(text, asked);
  };
  std::set<std::pair<std::size_t, std::string>> nearest;
  for_each_alias(snapshot, "", is_near, [&](Alias alias) {
    if (wanted(alias.of)) nearest.emplace(distance, std::move(alias.text));
    if (nearest.size() > max_suggestions) nearest.erase(std::prev(nearest.end()));
  });
  std::vector<std::string> texts;
  for (const auto& [how_far, text] : nearest) {
    if (how_far == nearest.begin()->first) texts.push_back(text);
  }
  return texts;
}

std::vector<std::string_view> searched_kinds() {
  std::vector<std::string_view> kinds;
  kinds.reserve(kinds_by_table.size());
  for (const auto& [table, kind] : kinds_by_table) kinds.push_back(kind);
  kinds.emplace_back("NodeClaim");
  return kinds;
}

}  // namespace poolbook
