#pragma once

// The ledger follows each symptom as one finding, from opened to closed.

#include "projections/engine/finding_rule.h"

namespace poolbook {

// The key of an open finding in the state. Two owners that see the same symptom share one finding.
[[nodiscard]] std::string finding_key(const Finding& finding);

// Proposes the events that bring the open findings that `run` covers in line with `symptoms`.
void reconcile_findings(Symptoms symptoms, FindingContext& run);

// Proposes that the finding is closed now.
void close_finding(Finding finding, RuleContext& context);

// Forgets all that finding rules remember about an owner that is gone.
void forget_owner(const Subject& owner, RuleContext& context);

}  // namespace poolbook
