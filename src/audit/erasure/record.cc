#include "audit/erasure/record.h"

#include "codec/line.h"
#include "model/errors.h"

namespace poolbook {
namespace {

constexpr std::string_view erasure_statement = "erasure";
constexpr std::string_view signature_opening = R"(,"signature":)";

// `members` is the record's JSON up to its signature.
std::string erasure_statement_of(std::string_view members) { return hash_text(sha256(members)) + '\n'; }

Sequence seq_in_record(Json value) {
  if (value.sequence() == Sequence{}) throw InputError("it names no event");
  return value.sequence();
}

}  // namespace

ErasureRecord ErasureRecord::read(const Event& event) {
  const JsonDocument document{*event.data};
  const Json json = document.root();
  ErasureRecord record{
      .reason = json["reason"].string(), .erased_by = json["erasedBy"].string(), .what = json["what"].string()};
  for (const Json altered : json["events"].items())
    record.events.emplace(seq_in_record(altered["seq"]), parse_hash(altered["hash"].text()));
  if (const Json base = json["base"]) record.base = {seq_in_record(base["lastSeq"]), parse_hash(base["hash"].text())};

  // Nothing may follow the signature, which covers only what is before it.
  const std::string ending = std::string{signature_opening} + to_json(json["signature"].text()) + '}';
  if (!event.data->ends_with(ending)) return record;
  Note note = Note::parse(json["signature"].text());
  const std::string_view members = std::string_view{*event.data}.substr(0, event.data->size() - ending.size());
  if (statement_body(note.text, erasure_statement) == erasure_statement_of(members)) record.signature = std::move(note);
  return record;
}

std::string ErasureRecord::signed_json(const Sign& sign) const {
  std::string members = json_object([&](JsonWriter& json) {
    json.member("reason", reason).member("erasedBy", erased_by).member("what", what);
    json.array("events", [&] {
      for (const auto& [seq, hash] : events)
        json.object([&] { json.member("seq", seq).member("hash", hash_text(hash)); });
    });
    if (base) json.object("base", [&] { json.member("lastSeq", base->last).member("hash", hash_text(base->hash)); });
  });
  members.pop_back();
  return members + std::string{signature_opening} + to_json(sign(erasure_statement, erasure_statement_of(members))) +
         '}';
}

std::string what_is_erased(const ErasureRequest& request) {
  if (request.field) return "the field " + *request.field;
  if (request.annotation) return "the annotation " + *request.annotation;
  return request.text ? "a text" : "all that is redacted";
}

Digest altered_line_hash(Event event) {
  event.envelope.erased.reset();
  return finish_leaf(start_leaf(*event.data), event.envelope);
}

}  // namespace poolbook
