#pragma once

// Shows the rules that observe what people may have changed in a pool, and who wrote to it. History is joined to the
// audit log only when it is read.

#include "model/audit_entry.h"
#include "projections/engine/rule_context.h"

namespace poolbook {

// `after` is null when the object is gone.
void note_edits(const Pool& before, const Pool* after, RuleContext& context);
void note_edits(const PoolKey& pool, const InfraPool& before, const InfraPool* after, RuleContext& context);

void note_write(const AuditEntry& entry, World& world);

}  // namespace poolbook
