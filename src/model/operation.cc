#include "model/operation.h"

#include <array>

namespace poolbook {

HistoryItem change_behind(const Operation& operation) {
  return {
      .seq = operation.opened_by,
      .time = operation.opened_at,
      .type = operation.type == Operation::Type::scale ? HistoryType::replicas_changed : HistoryType::version_changed,
      .subject = operation.pool,
      .old_value = operation.old_value,
      .new_value = operation.new_value,
      .found_after = operation.found_after,
      .pool = operation.pool.pool_id()};
}

std::string_view name_of(Straggler::Reason reason) {
  return std::array{"NoNode", "OtherVersion", "NotReady"}.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(Operation::Type type) { return type == Operation::Type::scale ? "scale" : "upgrade"; }

std::string_view name_of(Operation::State state) {
  return std::array{"running", "converged", "superseded", "abandoned"}.at(static_cast<std::size_t>(state));
}

}  // namespace poolbook
