#include "projections/topology/steps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "projections/wording.h"

namespace poolbook {
namespace {

using Held = TopologyStep::Held;

// One Node that never gets Ready must not hold steps open for good.
constexpr std::chrono::hours longest_step{1};
// Pods are found missing some time after their Node has gone.
constexpr std::chrono::minutes canary_aftermath{1};

bool is_of_replica(const TopologyStep& step) { return step.part.kind == ClusterPart::Kind::replica; }

std::string what_happened(const TopologyStep& step) {
  const std::string_view verb = step.added ? "added" : "removed";
  if (!is_of_replica(step)) return fmt::format("Worker zone {} was {}", step.part.zone, verb);
  return fmt::format("Control-plane replica {}{} was {}", step.part.node.name,
                     step.part.zone.empty() ? "" : " in " + step.part.zone, verb);
}

std::string shape_of(const Topology& topology) {
  const auto describe = [](std::string_view name, const Spread& spread) {
    return fmt::format("{}: {}", name, spread.zones.empty() ? "none" : by_zone(spread));
  };
  return describe("control plane", topology.control_plane) + "; " + describe("workers", topology.workers);
}

void add_step_item(const TopologyStep& step, std::string_view sequel, HistoryItem item, RuleContext& context) {
  item.subject = is_of_replica(step) ? context.view.subject(step.part.node)
                                     : context.view.subject("Zone", {.name = step.part.zone});
  item.summary = fmt::format("{}; {}", what_happened(step), sequel);
  item.cluster = context.view.name;
  context.add_history(std::move(item));
}

void judge_step(TopologyStep& step, const TopologyMemory& memory) {
  const Timestamp start = step.started_at;
  const bool saw_all = !memory.node_gap.reaches(start);
  const auto held_if = [&](bool failed, bool applies) {
    if (failed) return Held::no;
    return applies && saw_all ? Held::yes : Held::unknown;
  };
  // A first replica had no quorum to hold.
  const bool had_quorum = memory.quorate_at && *memory.quorate_at <= start;
  step.quorum = held_if(step.quorum == Held::no || memory.quorum_loss.reaches(start), had_quorum);
  // With the management cluster out of sight too, the fault is more likely on this side.
  step.api = held_if(step.api == Held::no || (!saw_all && !memory.management_gap.reaches(start)), true);
  for (const Outage& outage : memory.canary_outages) {
    if (outage.reaches(start) && std::ranges::count(step.failed_canaries, outage.about) == 0)
      step.failed_canaries.push_back(outage.about);
  }
  step.canaries = held_if(!step.failed_canaries.empty(), !memory.canary_outages.empty());
}

std::string how_it_went(const TopologyStep& step, const TopologyMemory& memory, const ClusterView& view) {
  std::vector<std::string> said;
  if (step.ready_at) {
    said.push_back("all Nodes were Ready after " + rounded(*step.ready_at - step.started_at));
  } else {
    std::vector<std::string> not_ready;
    for (const auto& [name, node] : view.scope.all<Node>()) {
      if (!node.ready) not_ready.push_back(name);
    }
    said.push_back(
        fmt::format("still not Ready after {}: {}", rounded(view.now - step.started_at), a_few_of(not_ready)));
  }
  if (step.quorum != Held::unknown) said.emplace_back(step.quorum == Held::yes ? "quorum held" : "quorum was lost");
  if (step.api == Held::yes) said.emplace_back("the API server stayed reachable");
  if (step.api == Held::no) said.push_back(fmt::format("the API server was out of reach ({})", memory.node_gap.about));
  if (step.api == Held::unknown) said.emplace_back("part of it fell in a gap");
  if (step.canaries == Held::yes) said.emplace_back("the canaries stayed available");
  if (step.canaries == Held::no) said.push_back("unavailable: " + a_few_of(step.failed_canaries));
  return fmt::format("{}", fmt::join(said, "; "));
}

}  // namespace

void StepFollower::start_addition(const ClusterPart& part, Timestamp appeared_at, const TopologyTable& table,
                                  const TopologyMemory& memory, RuleContext& context) {
  TopologyStep step{.part = part, .added = true, .started_at = appeared_at};
  if (table.topology().all_ready())
    step.ready_at = std::min(std::max(appeared_at, table.last_ready_at().value_or(appeared_at)), context.view.now);
  start(step, table.topology(), memory, context);
}

// A removal starts with the drain or the shutdown, which is when it can do harm.
void StepFollower::start_removal(const ClusterPart& part, const Topology& topology, const TopologyMemory& memory,
                                 RuleContext& context) {
  const Timestamp now = context.view.now;
  const bool was_leaving = part.out_since && now - *part.out_since < longest_step;
  start({.part = part, .started_at = was_leaving ? *part.out_since : now}, topology, memory, context);
}

void StepFollower::start(const TopologyStep& step, const Topology& topology, const TopologyMemory& memory,
                         RuleContext& context) {
  const std::string key = step_key(step, context.world.state.journal_seq());
  context.put(key, step);
  by_end_.set(key, context.view.now);  // So that it is judged in this run.
  const auto found_after =
      memory.node_gap.ended_at == context.view.now ? std::optional{memory.node_gap.started_at} : std::nullopt;
  // Only the deletion of a replica's Node is one person's doing.
  add_step_item(step, shape_of(topology),
                {.type = type_of(step), .found_after = found_after, .by_timeout = step.added || !is_of_replica(step)},
                context);
}

void StepFollower::follow(const Topology& topology, const TopologyMemory& memory, RuleRun& run) {
  const ClusterView& view = run.context.view;
  NameSet due = topology.all_ready() ? awaiting_nodes_ : NameSet{};
  for (const auto& [end, keys] : by_end_.groups()) {
    if (end > view.now) break;
    due.insert(keys.begin(), keys.end());
  }
  if (std::exchange(judged_by_, memory) != memory) {
    for (const auto& [key, step] : view.scope.all<TopologyStep>()) due.insert(key);
  }
  for (const std::string& key : due) follow_step(key, topology, memory, run.context);
  if (!by_end_.groups().empty()) run.requeue_at(by_end_.groups().begin()->first);
}

void StepFollower::follow_step(const std::string& key, const Topology& topology, const TopologyMemory& memory,
                               RuleContext& context) {
  const Timestamp now = context.view.now;
  TopologyStep step = *context.view.scope.find<TopologyStep>(key);
  judge_step(step, memory);
  if (!step.ready_at && topology.all_ready()) step.ready_at = now;
  const Duration aftermath = memory.canary_outages.empty() ? Duration{} : canary_aftermath;
  const Timestamp end = step.ready_at ? *step.ready_at + aftermath : step.started_at + longest_step;
  const bool goes_on = now < end;
  by_end_.set(key, goes_on ? std::optional{end} : std::nullopt);
  set_membership(awaiting_nodes_, key, goes_on && !step.ready_at);
  if (goes_on) return context.put(key, std::move(step));
  add_step_item(step, how_it_went(step, memory, context.view),
                {.type = HistoryType::topology_step_ended, .step = step, .by_timeout = true}, context);
  context.erase<TopologyStep>(key);
}

}  // namespace poolbook
