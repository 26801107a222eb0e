#pragma once

#include "projections/actions/rule.h"

namespace poolbook {

// A need about an unhealthy target, with its verdict's reason.
[[nodiscard]] inline Need need_about(const Target& target, const ClusterView& view) {
  return {.target = view.subject("Machine", target.machine->meta),
          .pool = pool_of(*target.machine, view.scope),
          .reason = std::string{target.judgement.reason},
          .message = target.judgement.message,
          .cause = target.judgement.cause};
}

}  // namespace poolbook
