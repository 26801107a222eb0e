#include "projections/engine/rule_context.h"

namespace poolbook {

RuleContext::RuleContext(World& shared, std::string scope)
    : world(shared),
      scope_name(std::move(scope)),
      view(shared.state, cluster_of_scope(scope_name), shared.settings, shared.trigger.time) {}

void check_invariant(bool holds, const char* otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

Sequence RuleContext::cause() const {
  const auto* memory = view.scope.find<ClusterMemory>();
  return world.trigger.version.value_or(memory == nullptr ? Sequence{} : memory->last_change);
}

void RuleContext::add_history(HistoryItem item) {
  const Trigger& trigger = world.trigger;
  item.seq = cause();
  item.time = trigger.time;
  if (!item.found_after) item.found_after = trigger.found_after;
  item.by_timeout = item.by_timeout || !trigger.version;
  world.history.push_back({world.state.journal_seq(), std::move(item)});
}

}  // namespace poolbook
