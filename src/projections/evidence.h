#pragma once

// Hands audit entries and cloud events to the rules that count them. They are joined to history only when it is read.

#include <vector>

#include "projections/turn.h"

namespace poolbook {

// The pools that a piece of evidence is about, in the state as it is now.
[[nodiscard]] std::vector<Unit> pools_concerned(const AuditEntry& entry, const State& state);
[[nodiscard]] std::vector<Unit> pools_concerned(const CloudEvent& event, const State& state);

// The pools that an infrastructure pool or a cloud group is behind.
[[nodiscard]] std::vector<Unit> pools_concerned(const InfraPool& object, const State& state);
[[nodiscard]] std::vector<Unit> pools_concerned(const CloudGroup& group, const State& state);

void note_evidence(const std::string& pool, const AuditEntry& entry, Turn& turn);
void note_evidence(const std::string& pool, const CloudEvent& event, Turn& turn);

// Tells the rules what people may have changed between two versions. `after` is null when it is gone.
void note_edits(const Pool& before, const Pool* after, Turn& turn);
void note_edits(const std::string& pool, const InfraPool& before, const InfraPool* after, Turn& turn);

}  // namespace poolbook
