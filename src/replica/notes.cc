#include "replica/notes.h"

#include <spdlog/spdlog.h>

#include <sstream>

#include "codec/inputs.h"
#include "codec/json.h"
#include "codec/json_writer.h"

namespace poolbook {
namespace {

Input noted_input(const std::string& line) {
  const JsonDocument document{line};
  const Json note = document.root();
  const std::optional<EventType> type = event_type_named(note["type"].text());
  if (!type || !name_of(*type).starts_with("access.") || !note["occurredAt"].time() || !note["data"].is_object())
    throw InputError("it is no record of access");
  return *make_input({.occurred_at = *note["occurredAt"].time(), .type = *type, .source = "poolbook"},
                     note["data"].dump(), Arrival::timed);
}

}  // namespace

void leave_access_note(Bucket& bucket, const std::vector<Item>& items) {
  std::string lines;
  for (const Item& item : items) {
    const Event& event = std::get<Input>(item).event;
    lines += json_object([&](JsonWriter& json) {
      json.member("type", name_of(event.envelope.type)).member("occurredAt", event.envelope.occurred_at);
      json.member("data", RawJson{*event.data});
    });
    lines += '\n';
  }
  bucket.leave_note(lines);
}

void log_access_notes(Bucket& bucket, Sink& writer) {
  bucket.take_notes([&](const std::string& text) {
    Submission submission;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
      try {
        submission.items.emplace_back(noted_input(line));
      } catch (const InputError& flaw) {
        spdlog::warn("a line of a note in {} is dropped: {}", bucket.url(), flaw.what());
      }
    }
    writer.store(std::move(submission));
  });
}

}  // namespace poolbook
