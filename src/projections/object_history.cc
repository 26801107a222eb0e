#include "projections/object_history.h"

#include <fmt/core.h>

#include "projections/health_history.h"
#include "projections/node_refs.h"
#include "projections/timeline/member_changes.h"

namespace poolbook {
namespace {

std::string text_of(const FieldValue& value) {
  if (value.number) return std::to_string(*value.number);
  return value.text.empty() ? "unset" : value.text;
}

// Tells of one object, into the histories that `common` names.
struct Teller {
  Turn& turn;
  LifecycleTypes types;
  HistoryItem common;

  void tell(HistoryType type, std::string_view what) const { tell(type, what, common); }

  void tell(HistoryType type, std::string_view what, HistoryItem item) const {
    item.type = type;
    item.summary = fmt::format("{} {} {}", item.subject.kind, item.subject.name, what);
    turn.tell(std::move(item));
  }

  void tell_if_changed(HistoryType type, std::string_view field, const FieldValue& before,
                       const FieldValue& after) const {
    if (before == after) return;
    HistoryItem item = common;
    item.old_value = before;
    item.new_value = after;
    tell(type, fmt::format("changed {} from {} to {}", field, text_of(before), text_of(after)), item);
  }

  // Returns whether there are two versions to compare further.
  template <class T>
  bool tell_life(const T* before, const T* after, std::string_view when_new = "") const {
    if (after == nullptr) {
      tell(types.deleted, "is gone");
      return false;
    }
    const Meta earlier = before != nullptr ? before->meta : Meta{};
    if (before == nullptr) tell(types.created, fmt::format("appeared{}", when_new));
    if (!earlier.deleting_since && after->meta.deleting_since) tell(types.deleting, "is being deleted");
    if (!earlier.paused && after->meta.paused) tell(types.paused, "was paused");
    if (earlier.paused && !after->meta.paused) tell(types.resumed, "was resumed");
    return before != nullptr;
  }
};

}  // namespace

void tell_changes(const Cluster* before, const Cluster* after, Turn& turn) {
  const Meta& meta = (after != nullptr ? after : before)->meta;
  const Teller teller{
      turn, cluster_lifecycle, {.subject = turn.view.subject("Cluster", meta), .cluster = turn.view.name}};
  teller.tell_life(before, after);
}

void tell_changes(const Pool* before, const Pool* after, Turn& turn) {
  const Pool& pool = after != nullptr ? *after : *before;
  const Teller teller{turn,
                      pool_lifecycle,
                      {.subject = turn.view.subject("MachinePool", pool.meta),
                       .pool = turn.view.pool_id(pool.meta.name),
                       .member_change = member_change_of(after)}};
  const std::string when_new =
      fmt::format(" with replicas {} and version {}", text_of({pool.replicas}), text_of({.text = pool.version}));
  if (!teller.tell_life(before, after, when_new)) return;
  teller.tell_if_changed(HistoryType::replicas_changed, "replicas", {before->replicas}, {after->replicas});
  teller.tell_if_changed(HistoryType::version_changed, "version", {.text = before->version}, {.text = after->version});
  teller.tell_if_changed(HistoryType::phase_changed, "its reported phase", {.text = before->reported.phase},
                         {.text = after->reported.phase});
}

void tell_changes(const Machine* before, const Machine* after, Turn& turn) {
  const Machine& machine = after != nullptr ? *after : *before;
  const PoolId pool = turn.view.pool_id(pool_of(machine, turn.view.scope));
  Teller teller{turn,
                machine_lifecycle,
                {.subject = turn.view.subject("Machine", machine.meta),
                 .pool = pool,
                 .cluster = pool.empty() ? turn.view.name : ClusterId{}}};
  if (after == nullptr) teller.common.member_change = member_change_of(machine, false, turn.view.scope);
  teller.tell_life(before, after);
}

void tell_changes(const HealthCheck* before, const HealthCheck* after, Turn& turn) {
  const Meta& meta = (after != nullptr ? after : before)->meta;
  const Teller teller{
      turn,
      check_lifecycle,
      {.subject = turn.view.subject("MachineHealthCheck", meta), .check = {turn.view.name.ns, meta.name}}};
  if (after == nullptr) tell_verdicts_withdrawn(*before, turn);
  if (!teller.tell_life(before, after)) return;
  teller.tell_if_changed(HistoryType::limit_changed, "its limit", {.text = before->limit.spec},
                         {.text = after->limit.spec});
  const auto what_it_checks = [](const HealthCheck& check) {
    return std::tie(check.selector, check.startup_timeout, check.node_conditions, check.machine_conditions);
  };
  if (what_it_checks(*before) != what_it_checks(*after))
    teller.tell(HistoryType::check_changed, "changed its selector or timeouts");
}

}  // namespace poolbook
