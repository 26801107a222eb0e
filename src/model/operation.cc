#include "model/operation.h"

#include <array>

namespace poolbook {

std::string_view name_of(Straggler::Reason reason) {
  return std::array{"NoNode", "OtherVersion", "NotReady"}.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(Operation::Type type) { return type == Operation::Type::scale ? "scale" : "upgrade"; }

std::string_view name_of(Operation::State state) {
  return std::array{"running", "converged", "superseded", "abandoned"}.at(static_cast<std::size_t>(state));
}

}  // namespace poolbook
