// ReplicaFight: a pool's replicas, or its group's desired size, keep changing direction.

#include <fmt/ranges.h>

#include <array>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// Keeps each value of one size, and returns the changes of the last window that reversed the one before.
std::vector<Mark> reversals_of(std::string_view tally, std::optional<Count> size, Sequence changed_by, Timestamp now,
                               Inquiry& inquiry) {
  const std::vector<Mark>& before = inquiry.marks(tally);
  if (size && (before.empty() || before.back().value != *size)) {
    const std::string direction = before.empty() ? "" : *size > before.back().value ? "up" : "down";
    inquiry.add_mark(tally, {.time = now, .seq = changed_by, .value = *size, .text = direction},
                     inquiry.duration("window"));
  }
  if (inquiry.marks(tally).size() < 3) return {};
  const std::vector<Mark>& sizes = inquiry.marks(tally);
  const Duration window = inquiry.duration("window");
  std::vector<Mark> reversals;
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    // The change that it undid must be in the window too.
    const Mark& undone = sizes[i - 1];
    if (undone.text.empty() || undone.text == sizes[i].text || undone.time + window <= now) continue;
    if (reversals.empty() || reversals.back() != undone) reversals.push_back(undone);
    reversals.push_back(sizes[i]);
  }
  return reversals;
}

Symptoms examine_replica_fight(const PoolSituation& situation, Inquiry& inquiry) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  const Timestamp now = situation.view.now;
  const std::array swings{
      std::pair{"spec.replicas", reversals_of("replicas", pool.replicas, pool.meta.changed_by, now, inquiry)},
      std::pair{"The group's desired size",
                reversals_of("group", group != nullptr ? group->desired_size : std::nullopt,
                             group != nullptr ? group->meta.changed_by : Sequence{}, now, inquiry)}};
  for (const auto& [what, changes] : swings) {
    Count reversals = 0;
    for (std::size_t i = 1; i < changes.size(); ++i) reversals += changes[i].text != changes[i - 1].text ? 1 : 0;
    if (reversals == 0 || reversals < inquiry.count("reversals") ||
        !inquiry.lasts_until(changes.front().time + inquiry.duration("window")))
      continue;
    return one_symptom(
        {.subject = inquiry.owner(),
         .summary = fmt::format(
             "{} reversed direction {} times in {} ({}). See who wrote each, and leave the size to one of them.", what,
             reversals, format_duration(inquiry.duration("window")),
             fmt::join(std::views::transform(changes, &Mark::value), ", ")),
         .evidence = evidence_of(changes)});
  }
  return no_symptoms;
}

}  // namespace

const FindingRule<PoolSituation> replica_fight{
    {"ReplicaFight", Severity::warning, "0s", {{"reversals", "3"}, {"window", "15m"}}}, examine_replica_fight};

}  // namespace poolbook
