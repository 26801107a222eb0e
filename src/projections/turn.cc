#include "projections/turn.h"

namespace poolbook {

Turn::Turn(State& state, const Settings& settings, const std::string& scope, const Trigger& trigger,
           std::vector<FiledItem>& history)
    : view(state, cluster_of_scope(scope), settings, trigger.time),
      state_(state),
      scope_(scope),
      trigger_(trigger),
      history_(history) {}

Sequence Turn::cause() const {
  const auto* memory = view.scope.find<ClusterMemory>();
  return cause_or(memory == nullptr ? Sequence{} : memory->last_change);
}

void Turn::tell(HistoryItem item) {
  item.seq = cause();
  item.time = trigger_.time;
  if (!item.found_after) item.found_after = trigger_.found_after;
  item.by_timeout = item.by_timeout || !trigger_.version;
  history_.push_back({state_.journal_seq(), std::move(item)});
}

void Turn::wake_at(Timestamp time) {
  if (time > view.now && (!deadline_ || time < *deadline_)) deadline_ = time;
}

}  // namespace poolbook
