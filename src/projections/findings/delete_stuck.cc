// DeleteStuck: a pool has been deleting for too long, or what its deletion needs is already gone.

#include <fmt/ranges.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// Notes when something that was there went. Returns the time if it is gone.
std::optional<Mark> follow_dependency(std::string_view name, bool exists, Timestamp now, Inquiry& inquiry) {
  const std::vector<Mark>& known = inquiry.marks(name);
  if (exists ? known.empty() || known[0].value == 0 : !known.empty() && known[0].value == 1) {
    inquiry.set_marks(name, {{.time = now, .seq = inquiry.cause(), .value = exists ? 1 : 0}});
  }
  return exists || inquiry.marks(name).empty() ? std::nullopt : std::optional{inquiry.marks(name)[0]};
}

Symptoms examine_deletion(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const Meta& meta = situation.pool.meta;
  const std::array dependencies{
      std::pair{"Cluster",
                follow_dependency("cluster", view.scope.find<Cluster>(view.name.name) != nullptr, view.now, inquiry)},
      std::pair{"infrastructure pool",
                follow_dependency("infrastructure", situation.infrastructure.object != nullptr, view.now, inquiry)}};
  if (!view.management_covered) return std::nullopt;
  if (!meta.deleting_since) return no_symptoms;

  Symptom symptom{.subject = inquiry.owner(),
                  .summary = fmt::format("It has been deleting since {}, held by the finalizers [{}].",
                                         format_time(*meta.deleting_since), fmt::join(meta.finalizers, ", ")),
                  .evidence = {meta.changed_by},
                  .since = meta.deleting_since};
  if (const InfraPool* object = situation.infrastructure.object) {
    symptom.summary +=
        fmt::format(" Its {} is still there, with [{}].", object->kind, fmt::join(object->meta.finalizers, ", "));
  }
  for (const auto& [what, gone] : dependencies) {
    if (!gone) continue;
    symptom.summary += fmt::format(" Its {} went at {}.", what, format_time(gone->time));
    symptom.evidence.push_back(gone->seq);
    // The last step of an ordinary deletion leaves the pool alone for a moment.
    const Duration alone =
        std::max(gone->time, *meta.deleting_since) - *meta.deleting_since + inquiry.duration("orphanedAfter");
    symptom.wait = std::min(symptom.wait.value_or(inquiry.duration("after")), alone);
  }
  symptom.summary += " Read those controllers' logs before you remove a finalizer.";
  return one_symptom(std::move(symptom));
}

}  // namespace

const FindingRule<PoolSituation> delete_stuck{{"DeleteStuck", Severity::warning, "30m", {{"orphanedAfter", "5m"}}},
                                              examine_deletion};

}  // namespace poolbook
