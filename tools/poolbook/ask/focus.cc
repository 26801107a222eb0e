#include "ask/focus.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>

#include "ask/screen.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

// Search takes this for a pool of any kind.
constexpr std::string_view any_pool = "Pool";

// The words are kubectl's, with its short names.
const std::map<std::string_view, std::string_view> kinds_by_word{{"pool", any_pool},
                                                                 {"machinepool", machine_pool_kind},
                                                                 {"mp", machine_pool_kind},
                                                                 {"machinedeployment", deployment_kind},
                                                                 {"md", deployment_kind},
                                                                 {"machineset", machine_set_kind},
                                                                 {"ms", machine_set_kind},
                                                                 {"kubeadmcontrolplane", "KubeadmControlPlane"},
                                                                 {"kcp", "KubeadmControlPlane"},
                                                                 {"nodepool", node_pool_kind},
                                                                 {"nodegroup", node_group_kind},
                                                                 {"cluster", "Cluster"},
                                                                 {"cl", "Cluster"},
                                                                 {"healthcheck", "MachineHealthCheck"},
                                                                 {"machinehealthcheck", "MachineHealthCheck"},
                                                                 {"mhc", "MachineHealthCheck"}};

std::vector<std::string> kinds_meant_by(const std::vector<std::string>& words, const PoolFlags& flags) {
  if (words.size() > 2) throw UsageError("give one [KIND] NAME");
  if (words.size() == 1)
    return flags.kind ? std::vector{*flags.kind}
                      : std::vector<std::string>{std::string{any_pool}, "Cluster", "MachineHealthCheck"};
  std::string word = boost::to_lower_copy(words.front());
  if (word.ends_with('s') && !kinds_by_word.contains(word)) word.pop_back();
  const auto known = kinds_by_word.find(word);
  if (known == kinds_by_word.end())
    throw UsageError(fmt::format(
        "'{}' is not pool, cluster or healthcheck. For a Node or a Machine, use 'poolbook why'", words.front()));
  if (flags.kind && known->second != any_pool && known->second != *flags.kind)
    throw UsageError(fmt::format("'{}' contradicts --kind {}", words.front(), *flags.kind));
  return {flags.kind.value_or(std::string{known->second})};
}

std::optional<std::string> fleet_of(Json item) {
  return item["fleet"] ? std::optional{item["fleet"].string()} : std::nullopt;
}

struct Candidate {
  Focus focus;
  bool is_gone = false;

  [[nodiscard]] PoolId id() const { return PoolId::of(focus.cluster, {focus.kind, focus.name.name}); }
};

std::vector<Candidate> candidates_among(Json matches, const QualifiedName& wanted) {
  std::map<std::pair<PoolId, std::optional<std::string>>, Candidate> by_id;
  for (const Json item : matches["items"].items()) {
    const Candidate found{{item["kind"].string(),
                           {item["namespace"].string(), item["name"].string()},
                           ClusterId::from_text(item["cluster"].text()),
                           fleet_of(item)},
                          item["gone"].is_true()};
    const QualifiedName& name = found.focus.name;
    if (name.name != wanted.name || (!wanted.ns.empty() && name.ns != wanted.ns)) continue;
    // The name of an object may have been used in another cluster before.
    const std::pair id{found.id(), found.focus.fleet};
    if (!found.is_gone || !by_id.contains(id)) by_id[id] = found;
  }
  const auto candidates = std::views::values(by_id);
  return {candidates.begin(), candidates.end()};
}

void prefer(std::vector<Candidate>& candidates, const auto& is_preferred) {
  if (std::ranges::any_of(candidates, is_preferred)) std::erase_if(candidates, std::not_fn(is_preferred));
}

// The server knows which pools of the name existed at that moment. Returns nothing if none did.
std::optional<Focus> pool_at_moment(const Asker& asker, const Focus& any, const PoolFlags& flags, Query moment) try {
  moment.insert(moment.end(), {{"kind", flags.kind}, {"cluster", flags.cluster}, {"limit", "1"}, {"fleet", any.fleet}});
  const JsonDocument pool{asker.get(any.path(), moment)};
  return Focus{pool.root()["kind"].string(), any.name, {any.name.ns, pool.root()["cluster"].string()}, any.fleet};
} catch (const HttpError& refusal) {
  if (refusal.status != 404) throw;
  return std::nullopt;
}

Focus choose_focus(const Asker& asker, std::vector<Candidate> candidates, const PoolFlags& flags,
                   const std::optional<Query>& moment) {
  if (candidates.size() == 1) return candidates.front().focus;
  std::set<std::string> fleets;
  for (const Candidate& each : candidates) fleets.insert(each.focus.fleet.value_or(""));
  if (fleets.size() > 1) {
    throw UsageError(fmt::format("several fleets have had a '{}'; give --fleet {}", candidates.front().focus.name.name,
                                 fmt::join(fleets, " or --fleet ")));
  }
  prefer(candidates, [](const Candidate& each) { return each.focus.kind == machine_pool_kind; });
  const Focus first = candidates.front().focus;
  std::set<std::string> names;
  for (const Candidate& each : candidates) names.insert(each.focus.name.text());
  if (names.size() > 1)
    throw UsageError(fmt::format("there is a {} {} in several namespaces; give one of {}",
                                 first.is_pool() ? "pool" : first.kind, first.name.name, fmt::join(names, ", ")));
  if (const auto then = moment ? pool_at_moment(asker, first, flags, *moment) : std::nullopt) return *then;
  prefer(candidates, [](const Candidate& each) { return !each.is_gone; });
  if (candidates.size() == 1) return candidates.front().focus;
  std::vector<AmbiguousPoolError::Choice> choices;
  choices.reserve(candidates.size());
  for (const Candidate& each : candidates) choices.push_back({each.id(), each.focus.cluster});
  throw ambiguous_pool(choices);
}

// Whoever meant the other pool would else take this one's answer for it.
void notice_other_kinds(const Focus& chosen, const std::vector<Candidate>& candidates) {
  std::set<std::string_view> others;
  for (const Candidate& each : candidates) {
    if (!each.is_gone && each.focus.kind != chosen.kind) others.insert(each.focus.kind);
  }
  if (!others.empty())
    print_notice(fmt::format("This is the {} {}. For another pool of that name, add --kind {}.", chosen.kind,
                             chosen.name.text(), fmt::join(others, " or --kind ")));
}

std::vector<std::string> nearest_names(const Asker& asker, const std::vector<std::string>& kinds,
                                       const std::string& name) {
  constexpr std::size_t most = 3;
  std::vector<std::string> nearest;
  const auto add = [&](std::string text) {
    if (nearest.size() < most && std::ranges::count(nearest, text) == 0) nearest.push_back(std::move(text));
  };
  for (const std::string& kind : kinds) {
    const JsonDocument reply{asker.get("/v1/search", {{"q", name}, {"kind", kind}})};
    for (const Json item : reply.root()["items"].items())
      add(QualifiedName{item["namespace"].string(), item["name"].string()}.text());
    for (const Json suggestion : reply.root()["suggestions"].items()) add(suggestion.string());
  }
  return nearest;
}

// Search does not know a cluster of which the log holds neither the Cluster nor the Nodes, only pools.
std::vector<Candidate> clusters_without_object(const Asker& asker, const QualifiedName& wanted) {
  const JsonDocument clusters{
      asker.items("/v1/clusters", {{"cluster", wanted.ns.empty() ? wanted.name : wanted.text()}})};
  std::vector<Candidate> candidates;
  for (const Json item : clusters.root().items()) {
    const ClusterId cluster{item["namespace"].string(), item["name"].string()};
    candidates.push_back({{"Cluster", {cluster.ns, cluster.name}, cluster, fleet_of(item)}});
  }
  return candidates;
}

Focus find_named(const Asker& asker, const std::vector<std::string>& words, const PoolFlags& flags,
                 const std::optional<Query>& moment) {
  flags.check();
  const std::vector<std::string> kinds = kinds_meant_by(words, flags);
  QualifiedName wanted{asker.ns().value_or(""), words.back()};
  check_flags([&] {
    if (wanted.name.find('/') != std::string::npos) wanted = QualifiedName::parse(words.back());
  });
  for (const std::string& kind : kinds) {
    const JsonDocument matches{asker.get(
        "/v1/search",
        {{"q", wanted.name}, {"kind", kind}, {"cluster", flags.cluster}, {"limit", std::to_string(largest_page)}})};
    std::vector<Candidate> candidates = candidates_among(matches.root(), wanted);
    if (candidates.empty() && kind == "Cluster") candidates = clusters_without_object(asker, wanted);
    if (candidates.empty()) continue;
    Focus chosen = choose_focus(asker, candidates, flags, moment);
    notice_other_kinds(chosen, candidates);
    return chosen;
  }
  const std::vector<std::string> nearest = nearest_names(asker, kinds, wanted.name);
  const std::string_view one_kind = kinds.front() == any_pool ? std::string_view{"pool"} : kinds.front();
  const std::string miss = fmt::format("{} holds no {} '{}'{}; {}", asker.searched(),
                                       kinds.size() > 1 ? "pool, cluster or health check" : one_kind, words.back(),
                                       flags.cluster ? " in cluster " + *flags.cluster : "",
                                       nearest.empty() ? "for a Node or a Machine, use 'poolbook why'"
                                                       : fmt::format("did you mean {}?", fmt::join(nearest, " or ")));
  if (asker.unreachable().empty()) throw std::runtime_error(miss);
  throw std::runtime_error(fmt::format("it may be in a fleet that was not heard: {}. In the others, {}",
                                       fmt::join(asker.unreachable(), ", "), miss));
}

}  // namespace

std::string Focus::path() const {
  const std::string_view other_list = kind == "Cluster" ? "clusters" : "healthchecks";
  return fmt::format("/v1/{}/{}/{}", is_pool() ? "pools" : other_list, url_encoded(name.ns), url_encoded(name.name));
}

Query Focus::choosing(Query query) const {
  query.emplace_back("fleet", fleet);
  if (is_pool()) query.emplace_back("kind", kind);
  if (is_workload_pool_kind(kind)) query.emplace_back("cluster", cluster.text());
  return query;
}

Query Focus::filtering(Query query) const {
  is_pool() ? query.emplace_back("pool", name.text()) : query.emplace_back("cluster", cluster.text());
  return choosing(std::move(query));
}

Query Focus::filtering_findings(Query query) const {
  if (is_pool()) query.emplace_back("shared", "true");
  return filtering(std::move(query));
}

Focus find_focus(const Asker& asker, const std::vector<std::string>& words, const PoolFlags& flags) {
  return find_named(asker, words, flags, std::nullopt);
}

Focus find_focus_at(const Asker& asker, const std::vector<std::string>& words, const PoolFlags& flags,
                    const std::optional<std::string>& at) {
  return find_named(asker, words, flags, Query{{"at", at}});
}

std::string without_node_kind(std::string_view name) {
  for (const std::string_view kind : {"node/", "machine/", "nodeclaim/"})
    name.remove_prefix(name.starts_with(kind) ? kind.size() : 0);
  return std::string{name};
}

}  // namespace poolbook
