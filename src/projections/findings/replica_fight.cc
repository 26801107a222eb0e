// ReplicaFight: a pool's replicas, or its group's desired size, keep changing direction.

#include <fmt/ranges.h>

#include <array>

#include "projections/engine/finding_rule.h"

namespace poolbook {
namespace {

struct SizeChange {
  Timestamp time;
  Sequence seq;
  Count size = 0;
  std::string direction;  // `up` or `down`, or empty for the first size that was seen.
};
BOOST_DESCRIBE_STRUCT(SizeChange, (), (time, seq, size, direction))

// Remembers each value of one size. Returns the changes of the last window that reversed another, or were reversed.
std::vector<SizeChange> reversals_of(MemorySlot<SizeChange> slot, std::optional<Count> size, Sequence changed_by,
                                     FindingContext& finding) {
  const Duration window = finding.duration("window");
  if (const std::optional<SizeChange> last = finding.recall(slot); size && (!last || last->size != *size))
    finding.append(slot, {finding.now(), changed_by, *size, !last ? "" : *size > last->size ? "up" : "down"}, window);
  const std::vector<SizeChange> sizes = finding.recall_all(slot);
  std::vector<SizeChange> reversals;
  for (std::size_t i = 1, last_taken = 0; sizes.size() >= 3 && i < sizes.size(); ++i) {
    // The change that it undid must be in the window too.
    const SizeChange& undone = sizes[i - 1];
    if (undone.direction.empty() || undone.direction == sizes[i].direction || undone.time + window <= finding.now())
      continue;
    if (reversals.empty() || last_taken != i - 1) reversals.push_back(undone);
    reversals.push_back(sizes[last_taken = i]);
  }
  return reversals;
}

Symptoms examine_replica_fight(const PoolSituation& situation, FindingContext& finding) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  const std::array swings{
      std::pair{"spec.replicas", reversals_of({"replicas"}, pool.replicas, pool.meta.changed_by, finding)},
      std::pair{"The group's desired size",
                reversals_of({"group"}, group != nullptr ? group->desired_size : std::nullopt,
                             group != nullptr ? group->meta.changed_by : Sequence{}, finding)}};
  for (const auto& [what, changes] : swings) {
    Count reversals = 0;
    for (std::size_t i = 1; i < changes.size(); ++i)
      reversals += changes[i].direction != changes[i - 1].direction ? 1 : 0;
    if (reversals == 0 || reversals < finding.count("reversals") ||
        !finding.lasts_until(changes.front().time + finding.duration("window")))
      continue;
    return one_symptom(
        {.subject = finding.owner,
         .summary = fmt::format(
             "{} reversed direction {} times in {} ({}). See who wrote each, and leave the size to one of them.", what,
             reversals, format_duration(finding.duration("window")),
             fmt::join(std::views::transform(changes, &SizeChange::size), ", ")),
         .evidence = evidence_of(changes)});
  }
  return no_symptoms;
}

}  // namespace

extern const FindingRule replica_fight{
    .type = {"ReplicaFight", Severity::warning, "0s", {{"reversals", "3"}, {"window", "15m"}}},
    .inputs = {RuleInput::pool, RuleInput::infrastructure},
    .examine_pool = examine_replica_fight};

}  // namespace poolbook
