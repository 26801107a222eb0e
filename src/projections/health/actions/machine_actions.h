#pragma once

#include "projections/engine/action_rule.h"

namespace poolbook {

// Each of these is defined in the file of its name.
extern const ActionRule<CheckSituation> mark_unhealthy, remediate_machine;

// A need about an unhealthy target, with the reason of its verdict.
[[nodiscard]] inline Need need_about(const Target& target, const ClusterView& view) {
  return {.target = view.subject(*target.machine),
          .pool = pool_of(*target.machine, view.scope),
          .reason = std::string{target.judgement.reason},
          .message = target.judgement.message,
          .cause = target.judgement.cause};
}

}  // namespace poolbook
