#pragma once

// Follows each need as one action, from opened to done or lapsed.

#include <functional>
#include <span>

#include "projections/actions/rule.h"
#include "projections/turn.h"

namespace poolbook {

// The key of an open action. Two owners that find the same need share one action.
[[nodiscard]] std::string action_key(const Action& action);

// The id of an action or a finding. `variant` tells apart those that are alike in all else.
[[nodiscard]] std::string derived_id(std::string_view type, const Subject& subject, Timestamp opened_at,
                                     std::string_view variant);

// Whether `owner` had this kind and name, and is not the one that has them now, if any does.
[[nodiscard]] bool is_former_owner(const Subject& owner, std::string_view kind, const std::string& name,
                                   const Meta* current);

// Proposes the events that bring the open actions of `type` of this `owner` in line with `needs`.
void reconcile_actions(std::string_view type, const Subject& owner, std::vector<Need> needs,
                       const std::function<Fate(const Action&)>& fate, Turn& turn);

// Runs each rule. While the owner is paused nothing is due.
template <class Situation>
void run_action_rules(std::span<const ActionRule<Situation>* const> rules, const Situation& situation,
                      const Subject& owner, bool paused, Turn& turn) {
  for (const ActionRule<Situation>* rule : rules) {
    const auto fate = [&](const Action& action) {
      const Fate found = rule->fate(action, situation);
      return paused && found == Fate::unknown ? Fate::lapsed : found;
    };
    reconcile_actions(rule->type, owner, paused ? std::vector<Need>{} : rule->due(situation), fate, turn);
  }
}

// Lapses the open actions of every former owner of that kind and name. `current` is null if there is none now.
void lapse_orphaned_actions(std::string_view kind, const std::string& name, const Meta* current, Turn& turn);

}  // namespace poolbook
