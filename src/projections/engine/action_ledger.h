#pragma once

// The ledger follows each need as one action, from opened to done or lapsed.

#include <functional>

#include "projections/engine/action_rule.h"

namespace poolbook {

// The key of an open action in the state. Two owners that find the same need share one action.
[[nodiscard]] std::string action_key(const Action& action);

// The id of an action or a finding. `variant` tells apart those that are alike in all else.
[[nodiscard]] std::string derived_id(std::string_view type, const Subject& subject, Timestamp opened_at,
                                     std::string_view variant);

// Proposes the events that bring the open actions that `run` covers in line with `needs`.
void reconcile_actions(const ActionType& type, std::vector<Need> needs, const std::function<Fate(const Action&)>& fate,
                       RuleRun& run);

// Proposes that the action has lapsed, because its owner is gone.
void lapse_action(const Action& action, RuleContext& context);

// Gives an open action all of its remedy; see ActionType::complete. `view` is of the action's cluster.
[[nodiscard]] bool needs_completing(const Action& action);
void complete_action(Action& action, const ClusterView& view);

}  // namespace poolbook
