// ScalingOwnerIgnored: a pool has handed its size to an autoscaler, and the provider or a GitOps tool sets it anyway.

#include <fmt/core.h>

#include <algorithm>

#include "projections/engine/finding_rule.h"

namespace poolbook {
namespace {

struct SpecSize {
  Timestamp time;
  Count size = 0;
  bool is_first = false;  // It was found so, and not changed to that.
};
BOOST_DESCRIBE_STRUCT(SpecSize, (), (time, size, is_first))
constexpr MemorySlot<SpecSize> spec_sizes{"sizes"};

struct SizeWrite {
  Timestamp time;
  Sequence seq;
  std::string user;
  std::string what;
};
BOOST_DESCRIBE_STRUCT(SizeWrite, (), (time, seq, user, what))
constexpr MemorySlot<SizeWrite> provider_resizes{"resizes"};
constexpr MemorySlot<SizeWrite> gitops_writes{"writes"};

// The pool's spec shows a write within moments.
constexpr std::chrono::seconds longest_echo{5};

void observe_size_writes(const Observation& seen, FindingContext& finding) {
  const ClusterView& view = finding.context.view;
  const Pool& pool = *view.scope.find<Pool>(seen.pool);
  if (!pool.replicas_managed_externally) return;
  const Duration window = finding.duration("window");
  if (const auto* entry = seen.as<AuditEntry>(); entry != nullptr &&
                                                 entry->target.resource == resource_name_of(pool.kind) &&
                                                 view.settings.lists("changes.gitOpsActors", entry->user))
    finding.append(gitops_writes, {entry->completed_at, finding.cause(), entry->user, "spec.replicas"}, window);

  const auto* event = seen.as<CloudEvent>();
  if (event == nullptr || !is_resize(*event) || !view.settings.lists("changes.providerActors", event->user)) return;
  // The provider repeats the size in every update of the group, and surges during a rollout.
  const bool surges =
      event->desired_size > pool.replicas && count_outdated(pool, view.scope.index().counts_of(pool.key())) != 0;
  if (event->desired_size != pool.replicas && !surges)
    finding.append(provider_resizes, {event->occurred_at, finding.cause(), event->user, "the group's size"}, window);
}

Symptoms examine_scaling_owner(const PoolSituation& situation, FindingContext& finding) {
  const Pool& pool = situation.pool;
  if (!pool.replicas_managed_externally) {
    finding.forget(spec_sizes);
    return no_symptoms;
  }
  const Duration window = finding.duration("window");
  if (const std::optional<SpecSize> last = finding.recall(spec_sizes); !last || last->size != pool.replicas.value_or(0))
    finding.append(spec_sizes, {finding.now(), pool.replicas.value_or(0), !last}, window);

  std::vector<SizeWrite> intrusions = finding.recall_recent(provider_resizes, window);
  const std::vector<SpecSize> sizes = finding.recall_all(spec_sizes);
  // A GitOps tool applies all the time, so only an apply that changed the replicas counts.
  for (const SizeWrite& write : finding.recall_recent(gitops_writes, window)) {
    const auto echoes = [&](const SpecSize& size) {
      return !size.is_first && std::chrono::abs(size.time - write.time) <= longest_echo;
    };
    if (std::ranges::any_of(sizes, echoes)) intrusions.push_back(write);
  }
  if (intrusions.empty()) return no_symptoms;
  return one_symptom({.subject = finding.owner,
                      .summary = fmt::format("Replicas are managed externally, yet {} set {}. Stop it from doing so, "
                                             "or the autoscaler's choices will be undone.",
                                             intrusions.back().user, intrusions.back().what),
                      .evidence = evidence_of(intrusions)});
}

}  // namespace

extern const FindingRule scaling_owner_ignored{
    .type = {"ScalingOwnerIgnored", Severity::warning, "0s", {{"window", "30m"}}},
    .inputs = {RuleInput::pool},
    .examine_pool = examine_scaling_owner,
    .observe = observe_size_writes};

}  // namespace poolbook
