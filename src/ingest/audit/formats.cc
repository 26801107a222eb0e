#include "ingest/audit/formats.h"

#include <fmt/core.h>

#include <array>

#include "codec/audit.h"
#include "codec/inputs.h"
#include "codec/json_writer.h"
#include "codec/line.h"
#include "ingest/cloud/evidence.h"
#include "ingest/files/document.h"
#include "ingest/files/faults.h"
#include "model/base64.h"

namespace poolbook {
namespace {

bool says_audit_group(const Document& document) { return document.raw("apiVersion").starts_with(R"("audit.k8s.io/)"); }

bool is_gke_audit(const Document& document) {
  return document.has("protoPayload") &&
         JsonDocument{document.raw("protoPayload")}.root()["serviceName"].text() == "k8s.io";
}

// Any category counts: those that are not for audit hold the control plane's plain logs.
bool is_aks_record(const Document& record) {
  return record.has("category") && record.raw("properties").starts_with('{') &&
         Document{record.raw("properties")}.has("log");
}

// Turns a row of the table AKSAudit or AKSAuditAdmin back into the audit Event that it was made from.
std::string event_of_aks_row(const Document& row) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 15> columns{
      {{"Level", "level"},
       {"AuditId", "auditID"},
       {"Stage", "stage"},
       {"RequestUri", "requestURI"},
       {"Verb", "verb"},
       {"User", "user"},
       {"SourceIps", "sourceIPs"},
       {"UserAgent", "userAgent"},
       {"ObjectRef", "objectRef"},
       {"ResponseStatus", "responseStatus"},
       {"RequestObject", "requestObject"},
       {"ResponseObject", "responseObject"},
       {"RequestReceivedTime", "requestReceivedTimestamp"},
       {"StageReceivedTime", "stageTimestamp"},
       {"Annotations", "annotations"}}};
  return json_object([&](JsonWriter& json) {
    for (const auto& [column, member] : columns) {
      const std::string_view value = row.raw(column);
      if (value.empty() || value == R"("skipped-too-big-size-object")") continue;
      // A query's result holds its objects and arrays as text.
      const bool is_quoted = column != "UserAgent" && (value.starts_with(R"("{)") || value.starts_with(R"("[)"));
      const std::string content = is_quoted ? row.text(column) : std::string{value};
      if (!member.ends_with("Object") || !content.starts_with('"')) json.member(member, RawJson{content});
    }
  });
}

// A log service cuts a long line short, within its bodies. All that says who did what comes before those, and only
// the times after. Returns nothing for a line that was not cut so.
std::optional<std::string> without_cut_bodies(std::string_view line, Timestamp logged_at) {
  std::size_t end = line.find(R"(,"responseObject":)");
  if (end == std::string_view::npos) end = line.find(R"(,"requestObject":)");
  if (end == std::string_view::npos) return std::nullopt;
  return fmt::format(R"({},"stageTimestamp":"{}","annotations":{{"audit.k8s.io/truncated":"true"}}}})",
                     line.substr(0, end), format_time(logged_at));
}

// The control plane's other logs share a group with its audit log, and CloudTrail can write to a group too.
Entry other_log_line(std::string_view line, const ReadContext& context) {
  if (!line.starts_with('{') || line.find(R"("eventSource")") == std::string_view::npos) return {.ignored = true};
  try {
    return read_cloud_entry(line, context).value_or(Entry{.ignored = true});
  } catch (const InputError& fault) {
    if (!context.keeps_unreadable()) return {.ignored = true};
    return unreadable_message({.content = std::string{line}, .provider = "aws"}, fault.what(), context);
  }
}

class AuditReader {
 public:
  // What becomes of an entry that is malformed: an InputError, or a note in the log.
  enum class OnFault { refuse, note };

  AuditReader(const ReadContext& context, std::deque<Entry>& entries, OnFault on_fault)
      : context_(context), entries_(entries), on_fault_(on_fault) {}

  bool read(const Document& document) {
    if (says_audit_group(document) && document.raw("kind") == R"("EventList")") {
      document.for_each_item([this](std::string_view item) { read_entry(item, on_fault_); });
    } else if (document.has("auditID") || (says_audit_group(document) && document.raw("kind") == R"("Event")") ||
               is_gke_audit(document)) {
      read_entry(document.json(), on_fault_);
    } else if (document.has("logEvents")) {
      read_cloudwatch_events(document, "logEvents");
    } else if (document.raw("events").starts_with('[') && !document.has("kind")) {
      read_cloudwatch_events(document, "events");
    } else if (document.has("awslogs")) {
      read_lambda_event(document);
    } else if (is_aks_record(document)) {
      read_log_line(Document{document.raw("properties")}.text("log"),
                    parse_time(document.text("time")).value_or(context_.now));
    } else if (document.has("AuditId")) {
      read_entry(event_of_aks_row(document), on_fault_);
    } else {
      return false;
    }
    return true;
  }

  void note_unreadable(std::string_view message, std::string_view reason, Timestamp time) {
    if (context_.keeps_unreadable()) add(unreadable_audit_json(message, reason), time);
  }

 private:
  void read_entry(std::string_view json, OnFault on_fault) {
    try {
      const AuditEntry entry = decode_audit(JsonDocument{json}.root(), source());
      if (entry.verb.empty()) throw InputError("the audit entry has no verb");
      if (!is_recorded_entry(entry)) return push({.ignored = true});
      if (entry.received_at == Timestamp{}) throw InputError("the audit entry has no RFC 3339 time");
      add(json, entry.received_at);
    } catch (const InputError& fault) {
      if (on_fault == OnFault::refuse) throw;
      note_unreadable(json, fault.what(), context_.now);
    }
  }

  // Reads a line from a log service. Nobody can correct a broken one, so it never stops the rest from being read.
  void read_log_line(std::string_view line, Timestamp logged_at) {
    if (!line.starts_with('{') || line.find(R"("auditID")") == std::string_view::npos) {
      return push(other_log_line(line, context_));
    }
    const bool is_whole = line.find(R"("stageTimestamp")") != std::string_view::npos &&
                          line[line.find_last_not_of(json_whitespace)] == '}';
    try {
      read_entry(is_whole ? line : without_cut_bodies(line, logged_at).value_or(std::string{line}), OnFault::refuse);
    } catch (const InputError& fault) {
      note_unreadable(line, fault.what(), logged_at);
    }
  }

  void read_cloudwatch_events(const Document& batch, std::string_view member) {
    for (const std::string_view json : batch.items(member)) {
      const JsonDocument event{json};
      if (!event.root()["message"].is_string()) {
        throw UnknownFormatError(
            fmt::format("an item of '{}' has no 'message', as those of CloudWatch Logs do", member));
      }
      const std::optional<std::int64_t> milliseconds = event.root()["timestamp"].integer();
      const bool is_dated = milliseconds && *milliseconds > 0 && *milliseconds < Duration::max().count() / 1000;
      read_log_line(event.root()["message"].text(),
                    is_dated ? Timestamp{std::chrono::milliseconds{*milliseconds}} : context_.now);
    }
  }

  void read_lambda_event(const Document& event) {
    const std::optional<std::string> packed = from_base64(Document{event.raw("awslogs")}.text("data"));
    if (!packed) throw InputError("'awslogs.data' is not base64");
    RequestBudget by_itself{{}};
    const auto batches =
        read_json(ByteWindow{(context_.budget != nullptr ? *context_.budget : by_itself).unpacked(*packed)});
    while (const std::optional<Document> batch = batches->next()) read_cloudwatch_events(*batch, "logEvents");
  }

  void add(std::string_view json, Timestamp occurred_at) {
    const Envelope envelope{.time = occurred_at,
                            .occurred_at = occurred_at,
                            .type = EventType::kubernetes_audit,
                            .source = source(),
                            .sender = context_.options.sender};
    Input input = make_input(envelope, json, Arrival::timed).value();
    Entry entry{.time = occurred_at};
    if (context_.keep_lines) entry.line = line_of(input.event);
    entry.items.emplace_back(std::move(input));
    push(std::move(entry));
  }

  void push(Entry entry) {
    context_.count_items(1);
    entries_.push_back(std::move(entry));
  }

  [[nodiscard]] std::string source() const {
    return context_.options.cluster ? context_.options.cluster->text() : std::string{management_source};
  }

  const ReadContext& context_;
  std::deque<Entry>& entries_;
  OnFault on_fault_;
};

}  // namespace

bool read_audit_document(const Document& document, const ReadContext& context, std::deque<Entry>& entries) {
  return AuditReader{context, entries, AuditReader::OnFault::refuse}.read(document);
}

Submission read_audit_delivery(std::string_view body, const ReadOptions& options) {
  RequestBudget budget{options.hold_bytes, max_unreadable_parts};
  ReadContext context{.options = options, .now = wall_time(), .budget = &budget};
  std::deque<Entry> entries;
  AuditReader reader{context, entries, AuditReader::OnFault::note};
  try {
    const auto documents = read_json(ByteWindow{budget.unpacked(body)});
    while (const std::optional<Document> document = documents->next()) {
      if (!reader.read(*document)) reader.note_unreadable(document->json(), "not an audit entry", context.now);
    }
  } catch (const LimitError&) {
    throw;
  } catch (const InputError& fault) {
    reader.note_unreadable(body, fault.what(), context.now);
  }
  context.budget = nullptr;
  if (const std::string rest = budget.further_unreadable(); !rest.empty()) {
    reader.note_unreadable(body, rest, context.now);
  }
  Submission submission;
  for (Entry& entry : entries) {
    // CloudWatch's wrapper can also hold CloudTrail's records, of which an API server has nothing to say.
    const bool is_audit =
        !entry.ignored && std::holds_alternative<AuditEvidence>(std::get<Input>(entry.items[0]).change);
    if (!is_audit) entry = {.ignored = true};
    append(submission, entry);
  }
  return submission;
}

}  // namespace poolbook
