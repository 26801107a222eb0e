#include <fmt/ranges.h>

#include <boost/algorithm/string/trim.hpp>

#include "codec/records.h"
#include "http/life_json.h"
#include "http/routes.h"
#include "http/state_lists.h"
#include "http/window_json.h"
#include "model/aliases.h"
#include "model/errors.h"
#include "projections/node_refs.h"
#include "query/lives/read_traces.h"
#include "query/search.h"
#include "store/keys.h"

namespace poolbook {
namespace {

constexpr std::size_t max_asked_bytes = 1024;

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

bool is_wanted_by(const Call& call, const Named& named) { return call.wants_cluster(named.cluster); }

bool has_a_life(const Named& named) {
  return named.table == table_of<Node>() || named.table == table_of<Machine>() || named.table == table_of<Member>();
}

Response refuse_unknown(const Call& call, std::string detail, const std::string& asked, const NamedFilter& wanted) {
  const std::vector<std::string> nearest = nearest_aliases(call.reading, asked, wanted);
  if (!nearest.empty()) detail += fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
  return problem(404, detail, [&](JsonWriter& json) { json.member("suggestions", nearest); });
}

// Oldest first.
std::map<std::string, LifeTraces> lives_called(const Call& call, const std::string& asked, const NamedFilter& wanted) {
  std::map<std::string, LifeTraces> lives;
  for (LifeTraces& life : find_life_traces(call.reading, asked, wanted)) {
    const Key key = Key{}
                        .add(life.from())
                        .name(life.cluster.text())
                        .name(life.provider_id())
                        .name(life.node      ? life.node->last().meta.uid
                              : life.machine ? life.machine->last().meta.uid
                                             : life.pool().text());
    lives.emplace(key.string(), std::move(life));
  }
  return lives;
}

// A cloud's events have no namespace, so a tenant is not told of them.
void write_told_life(JsonWriter& json, const Call& call, const LifeTraces& life) {
  const LifeStory story = tell_life(call.reading, life, call.visible.is_whole());
  write_life(json, life, story);
  const Head head = call.reading.head();
  const bool has_ended = is_gone(life, story);
  Window lived{life.from()};
  if (!story.steps.empty())
    lived = {story.steps.front().item.time, has_ended ? story.steps.back().item.time : head.clock};
  const ClusterId& cluster = life.cluster;
  WindowCoverage coverage = WindowCoverageReader{call.reading, lived}.of_cluster(cluster);
  const FleetAt present{call.reading, {head.seq, head.clock}};
  coverage.covered = has_ended || (present.covers(SourceId::management()) && present.covers(cluster));
  write_coverage(json.member("at", head.clock), coverage);
}

Response list_lives(const Call& call) {
  const std::string asked = asked_alias(call.text("q").value_or(""));
  const auto wanted = [&](const Named& named) { return has_a_life(named) && is_wanted_by(call, named); };
  std::map<std::string, LifeTraces> lives = lives_called(call, asked, wanted);
  if (lives.empty())
    return refuse_unknown(
        call, fmt::format("the log holds no Node, Machine, instance or address '{}'", *call.text("q")), asked, wanted);
  return list_reply(page_of(std::move(lives), call.page()),
                    [&](JsonWriter& json, const LifeTraces& life) { write_told_life(json, call, life); });
}

Response get_node_life(const Call& call) {
  const std::string& name = call.path.at("node");
  const auto wanted = [&](const Named& named) {
    return named.table == table_of<Node>() && named.cluster == call.cluster();
  };
  const Timestamp at = call.time("at").value_or(Timestamp::max());
  std::optional<LifeTraces> newest;
  for (auto& [key, life] : lives_called(call, asked_alias(name), wanted)) {
    if (life.node && life.node->last().meta.name == name && (!newest || life.from() <= at)) newest = std::move(life);
  }
  if (!newest)
    return refuse_unknown(call, fmt::format("the log holds no Node {} of cluster {}", name, call.name().text()),
                          asked_alias(name), wanted);
  return json_reply([&](JsonWriter& json) { write_told_life(json, call, *newest); });
}

bool exists_now(const Alias& alias, FleetAt& present) {
  const Named& named = alias.of;
  const std::string key = named.table == table_of<Member>() ? member_key(alias.pool, named.name) : named.name;
  const Scope& scope =
      present
          .cluster(named.cluster,
                   [&](std::size_t table, std::string_view entry) { return table == named.table && entry == key; })
          .scope;
  const auto* member = scope.find<Member>(key);
  return member != nullptr ? !member->retired_at : scope.size() != 0;
}

Response search(const Call& call) {
  const std::string asked = asked_alias(call.text("q").value_or(""));
  const std::optional<std::string> kind = call.one_of("kind", searched_kinds());
  const auto wanted = [&](const Named& named) {
    return is_wanted_by(call, named) && (!kind || kind_of(named) == *kind);
  };
  const Page<Alias> page = search_aliases(call.reading, asked, wanted, call.page(2));
  FleetAt present{call.reading, call.moment()};
  const auto write_match = [&](JsonWriter& json, const Alias& alias) {
    const std::string& ns = alias.of.cluster.ns;
    const std::string pool = pool_behind(call.reading, alias);
    json.member("kind", kind_of(alias.of)).member("namespace", ns).member("name", alias.of.name);
    json.member("cluster", alias.of.cluster).member_or_null("pool", PoolId{ns, pool});
    json.member("matched", alias.text).member("gone", !exists_now(alias, present));
  };
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const Alias& alias : page.items) json.object([&] { write_match(json, alias); });
    });
    write_next(json, page.next);
    json.member("suggestions",
                page.items.empty() ? nearest_aliases(call.reading, asked, wanted) : std::vector<std::string>{});
  });
}

bool write_pool_machines(JsonWriter& json, FleetAt& fleet, const Listed& item) {
  const ClusterView view = fleet.cluster(item.cluster);
  if (view.scope.find<Pool>(item.name) == nullptr) return false;
  json.array("machines", [&] {
    for (const auto& entry : view.scope.all<Machine>()) {
      const Machine& machine = entry.second;
      if (pool_of(machine, view.scope) != item.name) continue;
      json.object([&] {
        json.member("name", machine.meta.name).member("uid", machine.meta.uid).member_or_null("node", machine.node);
        json.member_or_null("providerID", machine.provider_id).member("createdAt", machine.meta.created_at);
        json.member("deletingSince", machine.meta.deleting_since);
      });
    }
  });
  return true;
}

Response get_pool_machines(const Call& call) { return state_reply(call, machine_pool_kind, write_pool_machines); }

}  // namespace

Handlers life_routes() {
  return {{"listLives", list_lives},
          {"getNodeLife", get_node_life},
          {"search", search},
          {"getPoolMachines", get_pool_machines}};
}

}  // namespace poolbook
