#pragma once

// Kubernetes audit entries: an `audit.k8s.io` Event, or the LogEntry that GKE makes of one.

#include <string>
#include <string_view>

#include "codec/json.h"
#include "model/audit_entry.h"

namespace poolbook {

// Reads an entry, and never throws: whatever the entry does not say stays empty.
[[nodiscard]] AuditEntry decode_audit(Json entry, std::string_view source);

// Returns whether the entry is logged. Only the outcomes of writes to Cluster API's objects and to workload clusters'
// Nodes are, refused or not, so no Secret, token or bootstrap config can reach the log in an entry.
[[nodiscard]] bool is_recorded_entry(const AuditEntry& entry);

// Returns what is logged for a message that cannot be read: only its digest, since it may hold a Secret.
[[nodiscard]] std::string unreadable_audit_json(std::string_view message, std::string_view reason);

// Returns the part of an entry that is the same in a log file and from the webhook, which omits the kind.
[[nodiscard]] std::string audit_content(std::string_view entry);

// These return an entry's bodies, which are absent at the lower audit levels.
[[nodiscard]] Json audit_request(Json entry);
[[nodiscard]] Json audit_response(Json entry);

}  // namespace poolbook
