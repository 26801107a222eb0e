#include "projections/engine/object_changes.h"

#include <fmt/core.h>

#include "projections/clouds/teardown.h"
#include "projections/engine/edits.h"
#include "projections/engine/finding_ledger.h"
#include "projections/health/follow.h"
#include "projections/kinds/member_changes.h"
#include "projections/kinds/member_rows.h"
#include "projections/kinds/pool_kind.h"
#include "projections/operations/follow.h"
#include "projections/topology/follow.h"
#include "projections/topology/quorum.h"

namespace poolbook {
namespace {

// Adds items about one object to the histories that `common` names.
struct ObjectHistory {
  RuleContext& context;
  HistoryItem common;

  void add(HistoryType type, std::string_view what) const { add(type, what, common); }

  void add(HistoryType type, std::string_view what, HistoryItem item) const {
    item.type = type;
    item.summary = fmt::format("{} {} {}", item.subject.kind, item.subject.name, what);
    context.add_history(std::move(item));
  }

  void add_if_changed(HistoryType type, std::string_view field, const FieldValue& before,
                      const FieldValue& after) const {
    if (before == after) return;
    HistoryItem item = common;
    item.old_value = before;
    item.new_value = after;
    add(type, fmt::format("changed {} from {} to {}", field, before.in_words(), after.in_words()), item);
  }

  template <class T>
  void add_lifecycle(const LifecycleTypes& types, const T* before, const T* after,
                     std::string_view when_new = "") const {
    if (after == nullptr) return add(types.deleted, "is gone");
    const Meta earlier = before != nullptr ? before->meta : Meta{};
    if (before == nullptr) add(types.created, fmt::format("appeared{}", when_new));
    if (!earlier.deleting_since && after->meta.deleting_since) add(types.deleting, "is being deleted");
    if (!earlier.paused && after->meta.paused) add(types.paused, "was paused");
    if (earlier.paused && !after->meta.paused) add(types.resumed, "was resumed");
  }
};

}  // namespace

void follow_object(const Cluster* before, const Cluster* after, RuleContext& context) {
  const ClusterView& view = context.view;
  const Meta& meta = (after != nullptr ? after : before)->meta;
  const ObjectHistory history{context, {.subject = view.subject("Cluster", meta), .cluster = view.name}};
  history.add_lifecycle(cluster_lifecycle, before, after);
  note_cluster_in_topology(after, context);
}

void follow_object(const Pool* before, const Pool* after, RuleContext& context) {
  const Pool& pool = after != nullptr ? *after : *before;
  const Subject subject = context.view.subject(pool);
  context.world.changed_pool = key_of(subject);
  const ObjectHistory history{
      context, {.subject = subject, .pool = subject.pool_id(), .member_change = member_change_of(after)}};
  history.add_lifecycle(pool_lifecycle, before, after,
                        fmt::format(" with replicas {} and version {}", FieldValue{pool.replicas}.in_words(),
                                    FieldValue{.text = pool.version}.in_words()));
  if (before != nullptr && after != nullptr) {
    history.add_if_changed(HistoryType::replicas_changed, "replicas", {before->replicas}, {after->replicas});
    history.add_if_changed(HistoryType::version_changed, "version", {.text = before->version},
                           {.text = after->version});
    history.add_if_changed(HistoryType::phase_changed, "its reported phase", {.text = before->reported.phase},
                           {.text = after->reported.phase});
  }
  if (before != nullptr) {
    note_edits(*before, after, context);
    open_and_end_operations(*before, after, context);
  }
  kind_of(pool).follow_change(before, after, context);
  if (after != nullptr) return;
  start_teardown(pool, context);
  forget_owner(subject, context);
  forget_members(pool, context);
}

void follow_object(const Machine* before, const Machine* after, RuleContext& context) {
  const ClusterView& view = context.view;
  const Machine& machine = after != nullptr ? *after : *before;
  const PoolId pool = view.pool_id(pool_of(machine, view.scope));
  ObjectHistory history{
      context, {.subject = view.subject(machine), .pool = pool, .cluster = pool.empty() ? view.name : ClusterId{}}};
  if (after == nullptr) history.common.member_change = member_change_of(machine, false, view.scope);
  history.add_lifecycle(machine_lifecycle, before, after);
  if (after == nullptr) note_former_voter(machine, context);
  if (before != nullptr && !before->meta.deleting_since && (after == nullptr || after->meta.deleting_since))
    notify_rules({.what = before}, context);
}

void follow_object(const HealthCheck* before, const HealthCheck* after, RuleContext& context) {
  const HealthCheck& check = after != nullptr ? *after : *before;
  const Subject subject = context.view.subject(check);
  const ObjectHistory history{context, {.subject = subject, .check = {subject.ns, subject.name}}};
  if (after == nullptr) {
    withdraw_verdicts(check, context);
    forget_owner(subject, context);
  }
  history.add_lifecycle(check_lifecycle, before, after);
  if (before == nullptr || after == nullptr) return;
  history.add_if_changed(HistoryType::limit_changed, "its limit", {.text = before->limit.spec},
                         {.text = after->limit.spec});
  const auto what_it_checks = [](const HealthCheck& version) {
    return std::tie(version.selector, version.startup_timeout, version.node_conditions, version.machine_conditions);
  };
  if (what_it_checks(*before) != what_it_checks(*after))
    history.add(HistoryType::check_changed, "changed its selector or timeouts");
}

}  // namespace poolbook
