#pragma once

// Kubernetes audit entries, bare or in their wrappers. docs/sources/kubernetes-audit.md lists the formats.

#include <deque>
#include <string_view>

#include "ingest/files/document.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Adds the audit entries in `document` to `entries`. ReadOptions::cluster says that they are a workload cluster's.
// Returns false, having added nothing, for a document of another format. Throws InputError.
bool read_audit_document(const Document& document, const ReadContext& context, std::deque<Entry>& entries);

// Reads one delivery to the audit webhook, and takes nothing but audit entries from it. An API server sends a refused
// batch again until it gives up on all of it, so what can never be read becomes a note in the log, not an error.
// Throws only LimitError, past its RequestBudget.
[[nodiscard]] Submission read_audit_delivery(std::string_view body, const ReadOptions& options);

}  // namespace poolbook
