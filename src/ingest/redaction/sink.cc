#include "ingest/redaction/sink.h"

#include "codec/inputs.h"
#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/cloud_event.h"

namespace poolbook {
namespace {

// What cannot be read cannot be redacted, so only its digest is kept.
std::string with_message_withheld(std::string_view unreadable) {
  return json_object([&](JsonWriter& json) {
    for (const auto& [key, value] : raw_members(unreadable)) {
      if (key != "message" && key != "messageBase64" && key != "withheld") json.member(key, RawJson{value});
    }
    json.member("withheld", true);
  });
}

// Made anew, so that its facts and its leaf come from the bytes that are stored.
void redact_input(Input& input, const Redaction& redaction) {
  std::optional<std::string> json = redaction.apply(*input.event.data);
  const auto* cloud = std::get_if<CloudEvidence>(&input.change);
  if (cloud != nullptr && (*cloud)->what == CloudEvent::What::unreadable)
    json = with_message_withheld(json.value_or(*input.event.data));
  if (!json) return;
  Envelope envelope = input.event.envelope;
  if (cloud != nullptr) envelope.beside.clear();  // It repeats parts of the data.
  std::optional<Input> redacted = make_input(std::move(envelope), *json, input.arrival);
  if (!redacted) throw InputError("the rules of redaction leave too little of an event to file it");
  redacted->more_follows = input.more_follows;
  input = std::move(*redacted);
}

}  // namespace

void RedactingSink::submit(Submission submission, std::function<void(Outcome)> done) {
  if (redaction_.is_empty()) return writer_.submit(std::move(submission), std::move(done));
  try {
    for (Item& item : submission.items) {
      auto* input = std::get_if<Input>(&item);
      const EventClass event_class = input != nullptr ? class_of(input->event.envelope.type) : EventClass::service;
      if (event_class == EventClass::version || event_class == EventClass::evidence) redact_input(*input, redaction_);
    }
  } catch (const InputError&) {
    return done(std::current_exception());
  }
  writer_.submit(std::move(submission), std::move(done));
}

}  // namespace poolbook
