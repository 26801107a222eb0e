#pragma once

// Kubernetes audit entries: an `audit.k8s.io` Event, or the LogEntry that GKE makes of one.

#include <string>
#include <string_view>

#include "codec/json.h"
#include "model/audit_entry.h"

namespace poolbook {

// Never throws: what an entry does not say stays empty.
[[nodiscard]] AuditEntry decode_audit(Json entry, std::string_view source);

// Whether it is logged: the outcome of a write, refused or not, to a management cluster's Cluster API objects or to a
// workload cluster's Nodes. Nothing else is, so no Secret, token or bootstrap config can reach the log in an entry.
[[nodiscard]] bool is_recorded_entry(const AuditEntry& entry);

// What stands in the log for a message that cannot be read. The message may hold a Secret, so only its digest is kept.
[[nodiscard]] std::string unreadable_audit_json(std::string_view message, std::string_view reason);

// What is the same in an entry's JSON whether it came from a log file or from the webhook, which omits its kind.
[[nodiscard]] std::string audit_content(std::string_view entry);

// Either is absent at the lower audit levels.
[[nodiscard]] Json audit_request(Json entry);
[[nodiscard]] Json audit_response(Json entry);

}  // namespace poolbook
