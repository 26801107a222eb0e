#pragma once

// Kubernetes audit entries, bare or in their wrappers. docs/sources/kubernetes-audit.md lists the formats.

#include <cstddef>
#include <deque>
#include <string_view>

#include "ingest/files/document.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Reads the audit entries in documents. ReadOptions::cluster says that they are a workload cluster's.
class AuditReader {
 public:
  // What becomes of an entry that is malformed: an InputError, or a note in the log.
  enum class OnFault { refuse, note };

  // Adds to `entries`. Keeps references to its arguments.
  AuditReader(const ReadContext& context, std::deque<Entry>& entries, OnFault on_fault = OnFault::refuse)
      : context_(context), entries_(entries), on_fault_(on_fault) {}

  // Returns false, having added nothing, for a document of another format. Throws InputError.
  bool read(const Document& document);

  // Adds a note that `message` could not be read.
  void note_unreadable(std::string_view message, std::string_view reason, Timestamp time);

 private:
  void read_entry(std::string_view json);
  void read_event_list(const Document& list);
  void read_log_line(std::string_view line, Timestamp logged_at);
  void read_cloudwatch_events(const Document& batch, std::string_view member);
  void read_lambda_event(const Document& event);
  void read_aks_record(const Document& record);
  void add(std::string_view json, Timestamp occurred_at);
  void push(Entry entry);
  [[nodiscard]] std::string source() const;

  const ReadContext& context_;
  std::deque<Entry>& entries_;
  OnFault on_fault_;
};

// Reads one delivery to the audit webhook, and takes nothing but audit entries from it. An API server sends a refused
// batch again until it gives up on all of it, so what can never be read becomes a note in the log, not an error.
// Throws only LimitError, past its RequestBudget.
[[nodiscard]] Submission read_audit_delivery(std::string_view body, const ReadOptions& options);

}  // namespace poolbook
