#pragma once

// Follows each symptom as one finding, from opened to closed.

#include <span>

#include "projections/findings/rule.h"

namespace poolbook {

// The key of an open finding. Two owners that see the same symptom share one finding.
[[nodiscard]] std::string finding_key(const Finding& finding);

// The unit whose rules an owner stands for.
[[nodiscard]] Unit unit_of(const Subject& owner);

// Proposes the events that bring the inquiry's open findings in line with `symptoms`.
void reconcile_findings(const FindingType& type, const Inquiry& inquiry, Symptoms symptoms, Turn& turn);

template <class Situation>
void run_finding_rules(std::span<const FindingRule<Situation>* const> rules, const Situation& situation,
                       const Subject& owner, Turn& turn) {
  for (const FindingRule<Situation>* rule : rules) {
    Inquiry inquiry{rule->type, owner, turn};
    reconcile_findings(rule->type, inquiry, rule->examine(situation, inquiry), turn);
  }
}

// Closes the findings of every former owner of that kind and name. `current` is null if there is none now.
void close_orphaned_findings(std::string_view kind, const std::string& name, const Meta* current, Turn& turn);

// Forgets what the rules of findings remember about an owner that is gone.
void forget_suspicions(std::string_view kind, const std::string& name, Turn& turn);

}  // namespace poolbook
