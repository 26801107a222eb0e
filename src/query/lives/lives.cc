#include "query/lives/lives.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "projections/members.h"
#include "projections/quotes/lookup.h"
#include "query/annotations.h"
#include "query/lives/end_reader.h"
#include "query/lives/quotes.h"
#include "query/lives/reader.h"
#include "query/lives/summary.h"
#include "query/search.h"
#include "query/short_names.h"

namespace poolbook {
namespace {

// The keys order the lives, oldest first.
std::map<std::string, LifeTraces> lives_called(const ReadSnapshot& snapshot, const std::string& alias,
                                               const NamedFilter& wanted) {
  std::map<std::string, LifeTraces> lives;
  for (LifeTraces& life : find_life_traces(snapshot, alias, wanted)) {
    Key key = Key{}.add(life.from()).name(life.cluster.text()).name(life.provider_id());
    key.name(life.node      ? life.node->last().meta.uid
             : life.machine ? life.machine->last().meta.uid
                            : life.pool().text());
    lives.emplace(key.string(), std::move(life));
  }
  return lives;
}

// Only an id that is made at random is known by its start: `worker-1` and `10.0.1.7` are no shorter ways to say
// `worker-12` and `10.0.1.73`.
bool is_random_id(std::string_view alias) {
  constexpr std::size_t shortest = 8;
  if (alias.starts_with("i-")) alias.remove_prefix(2);
  return alias.size() >= shortest && alias.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
}

// Returns the only instance ID with this start, or nothing if there is none. Throws AmbiguousNameError.
std::optional<std::string> instance_id_starting(const ReadSnapshot& snapshot, const std::string& start,
                                                const NamedFilter& wanted) {
  std::set<std::string> ids;
  const auto may_be_listed = [&](std::string_view text) {
    return ids.size() <= AmbiguousNameError::most_listed && is_random_id(text);
  };
  for_each_alias(snapshot, start, may_be_listed, [&](Alias alias) {
    if (wanted(alias.of) && lower_case(alias.provider_id).ends_with(alias.text)) ids.insert(std::move(alias.text));
  });
  if (ids.size() > 1)
    throw AmbiguousNameError(fmt::format("several instance IDs start with '{}'", start), {ids.begin(), ids.end()});
  return ids.empty() ? std::nullopt : std::optional{*ids.begin()};
}

// The same for a name as a user gave it. Throws UnknownNameError if there is none.
std::map<std::string, LifeTraces> lives_named(const ReadSnapshot& snapshot, const std::string& name,
                                              const FleetFilter& filter) {
  const std::string alias = asked_alias(name);
  const auto wanted = [&](const Named& named) {
    const bool has_a_life =
        named.table == table_of<Node>() || named.table == table_of<Machine>() || named.table == table_of<Member>();
    return has_a_life && filter.includes(named.cluster);
  };
  std::map<std::string, LifeTraces> lives = lives_called(snapshot, alias, wanted);
  if (const auto id = lives.empty() ? instance_id_starting(snapshot, alias, wanted) : std::nullopt)
    lives = lives_called(snapshot, *id, wanted);
  if (lives.empty()) {
    throw UnknownNameError(fmt::format("the log holds no Node, Machine, instance or address '{}'", name),
                           nearest_aliases(snapshot, alias, wanted));
  }
  return lives;
}

// A Machine can be created while the Node whose name it will take is still there, so the Node's own time counts first.
int fit_of_life(const LifeTraces& life, Timestamp at) {
  const Timestamp created = creation_of(life);
  if (created == at) return 3;
  if (life.node && life.node->from() <= at && at < life.node->until()) return 2;
  return created < at ? 1 : 0;
}

void keep_best_fit_of_each_cluster(std::map<std::string, LifeTraces>& lives, Timestamp at) {
  std::map<ClusterId, std::pair<int, std::string>> best;
  for (const auto& [key, life] : lives) {
    const int fit = fit_of_life(life, at);
    auto& chosen = best.try_emplace(life.cluster, fit, key).first->second;
    if (fit > 0 && fit >= chosen.first) chosen = {fit, key};
  }
  std::erase_if(lives, [&](const auto& each) { return best.at(each.second.cluster).second != each.first; });
}

void add_addresses(const auto& trace, std::vector<std::string>& addresses) {
  if (!trace) return;
  for (const auto& revision : trace->revisions) {
    for (const std::string& address : revision.facts.addresses) {
      if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
    }
  }
}

// A cursor is a time and a place among the steps of that time, so a late event about another time does not move it.
Page<LifeStep> page_of_steps(std::vector<LifeStep> steps, const PageRequest& request) {
  std::map<std::string, LifeStep> by_cursor;
  std::uint64_t place = 0;
  for (LifeStep& step : steps) {
    place = step.delay == Duration{} ? place + 1 : 0;
    by_cursor.emplace(Key{}.add(step.item.time).add(place).string(), std::move(step));
  }
  return page_of(std::move(by_cursor), request);
}

WindowCoverage coverage_of_life(const ReadSnapshot& snapshot, const LifeTraces& traces,
                                const std::vector<LifeStep>& steps, bool is_gone) {
  Window lived{traces.from()};
  if (!steps.empty()) lived = {steps.front().item.time, is_gone ? steps.back().item.time : snapshot.head().clock};
  WindowCoverage coverage = WindowCoverageReader{snapshot, lived}.of_cluster(traces.cluster);
  coverage.covered = is_gone || FleetAt{snapshot}.as_of(traces.cluster).covered;
  return coverage;
}

void add_reasons_of_failures(const std::vector<Quote>& quotes, std::vector<LifeStep>& steps) {
  for (LifeStep& step : steps) {
    if (step.kind != LifeStep::Kind::not_ready) continue;
    const auto quote = std::ranges::find_if(
        quotes, [&](const Quote& each) { return each.seq == step.item.seq && each.condition == "Ready"; });
    if (quote != quotes.end() && !tells_of_silence(*quote)) step.item.summary += words_of(*quote);
  }
}

std::vector<Quote> quotes_of_pool_and_members(const Pool& pool, const ClusterView& view) {
  QuoteTally tally;
  for (const Member* member : current_members(pool, view.scope))
    tally.add(deepest_of(quotes_about(*member, view.now, view.scope)));
  std::vector<Quote> quotes = tally.take();
  std::ranges::move(deepest_of(quotes_about(pool, view.now, view)), std::back_inserter(quotes));
  std::ranges::stable_sort(quotes, std::greater{}, &Quote::weight);
  return quotes;
}

Life life_of(const ReadSnapshot& snapshot, const LifeTraces& traces, const Visibility& visible,
             const PageRequest& page) {
  Life life{.cluster = traces.cluster,
            .pool = traces.pool(),
            .node = traces.node ? traces.node->last() : Node{},
            .machine = traces.machine ? traces.machine->last().meta.name : "",
            .provider_id = traces.provider_id(),
            .created_at = creation_of(traces),
            .at = snapshot.head().clock};
  add_addresses(traces.node, life.addresses);
  add_addresses(traces.machine, life.addresses);

  // A cloud's events have no namespace, so a tenant is not told of them.
  const bool with_cloud = visible.is_whole();
  std::vector<LifeStep> steps = read_steps(snapshot, traces, with_cloud);
  life.quotes = read_life_quotes(snapshot, traces);
  add_reasons_of_failures(life.quotes, steps);
  CourseReader courses{snapshot};
  EndReader ends{snapshot, courses, with_cloud};
  life.end = ends.judge(traces, steps);

  const bool is_gone = is_over(traces, life.end);
  if (traces.node) life.state = life.node.ready ? Life::State::ready : Life::State::not_ready;
  if (is_gone) life.state = Life::State::gone;
  if (traces.node) life.workloads = read_workloads_of_node(snapshot, life.cluster, life.node, is_gone);
  life.coverage = coverage_of_life(snapshot, traces, steps, is_gone);
  const bool has_unseen_node = !life.coverage.covered && traces.machine && !traces.machine->last().node.empty();
  if (life.state == Life::State::launching && has_unseen_node) life.state = Life::State::running;
  life.removal = removal_under_way(steps);
  if (traces.node && life.end && is_gone) life.cordon = judge_cordon(steps, life.end->cordoned_first, life.pool);
  life.steps = page_of_steps(std::move(steps), page);
  // Finding an actor is most of a step's cost, so it is done only for the verdict and for the page.
  for (LifeStep& step : life.steps.items) {
    const bool has_actor = step.is_of_cloud() || (life.end && step.bears_on_end());
    if (!has_actor) step.actor = ends.actor_of(step.item);
  }
  return life;
}

}  // namespace

std::string_view name_of(Life::State state) {
  return std::array{"launching", "running", "notReady", "ready", "gone"}.at(static_cast<std::size_t>(state));
}

LifePage list_lives(const ReadSnapshot& snapshot, const std::string& name, const FleetFilter& filter,
                    std::optional<Timestamp> at, const PageRequest& page) {
  std::map<std::string, LifeTraces> lives = lives_named(snapshot, name, filter);
  const std::size_t all = lives.size();
  if (at) keep_best_fit_of_each_cluster(lives, *at);
  const std::size_t others = all - lives.size();
  const auto tell = [&](const LifeTraces& traces) {
    Life life = life_of(snapshot, traces, filter.visible, {.limit = SIZE_MAX});
    life.annotations = annotations_of_life(snapshot, traces, std::nullopt);
    return life;
  };
  return {transformed(page_of(std::move(lives), page), tell), others};
}

LifeTraces choose_life(const ReadSnapshot& snapshot, const std::string& name, const FleetFilter& filter,
                       std::optional<Timestamp> at) {
  std::optional<LifeTraces> newest;
  std::set<std::string> clusters;
  for (auto& [key, life] : lives_named(snapshot, name, filter)) {
    if (at && life.from() > *at) continue;
    clusters.insert(life.cluster.text());
    newest = std::move(life);
  }
  if (!newest) throw NotFoundError(fmt::format("nothing had gone by the name '{}' at that time", name));
  if (clusters.size() > 1) {
    throw AmbiguousNameError(fmt::format("several clusters have had a '{}', so name the cluster", name),
                             {clusters.begin(), clusters.end()});
  }
  return std::move(*newest);
}

Life read_node_life(const ReadSnapshot& snapshot, const NodeLifeRequest& request) {
  const std::string alias = asked_alias(request.node);
  const auto wanted = [&](const Named& named) {
    return named.table == table_of<Node>() && named.cluster == request.cluster;
  };
  std::optional<LifeTraces> chosen;
  for (auto& [key, life] : lives_called(snapshot, alias, wanted)) {
    const bool had_begun = !request.at || life.from() <= *request.at;
    if (life.node && life.node->last().meta.name == request.node && (!chosen || had_begun)) chosen = std::move(life);
  }
  if (!chosen) {
    throw UnknownNameError(fmt::format("the log holds no Node {} of cluster {}", request.node, request.cluster.text()),
                           nearest_aliases(snapshot, alias, wanted));
  }
  Life life = life_of(snapshot, *chosen, request.visible, request.steps);
  life.annotations = annotations_of_life(snapshot, *chosen, request.at);
  return life;
}

PoolMachines read_pool_machines(const ReadSnapshot& snapshot, const PoolId& pool, Moment moment) {
  FleetAt fleet{snapshot, moment};
  const ClusterView view = fleet.cluster_with(pool);
  const Pool& facts = *view.scope.find<Pool>(pool.key());
  if (!facts.infrastructure_name.empty()) fleet.load_infrastructure(facts);
  PoolMachines result{.quotes = quotes_of_pool_and_members(facts, view),
                      .revisions = revisions_in_rollout(facts, view.scope)};
  for (const auto& [name, machine] : view.scope.all<Machine>()) {
    if (pool_of(machine, view.scope) != pool.key()) continue;
    const Member* member =
        find_member(pool.key(), pool.kind == machine_pool_kind ? machine.provider_id : name, view.scope);
    result.machines.push_back({machine, member != nullptr ? member->freshness : Freshness::unknown});
  }
  result.as_of = fleet.as_of(view.name);
  return result;
}

}  // namespace poolbook
