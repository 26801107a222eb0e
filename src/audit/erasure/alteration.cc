#include "audit/erasure/alteration.h"

#include <fmt/core.h>

#include "codec/changes.h"
#include "model/cloud_event.h"
#include "model/errors.h"
#include "model/placeholder.h"
#include "store/state_texts.h"

namespace poolbook {
namespace {

[[noreturn]] void refuse_erasure(const Envelope& envelope, std::string_view why) {
  throw InputError(fmt::format("nothing was erased: in event {}, of the type {}, {}", envelope.seq.value,
                               envelope.type_name(), why));
}

// What poolbook or a verifier reads back from the log about the log itself.
bool is_structural(EventType type) {
  using enum EventType;
  return type == settings_changed || type == settings_key || type == settings_redaction || type == retention_pruned ||
         type == retention_erased || type == retention_lost || type == clock_reset || type == unknown;
}

bool is_about_the_same(const Change& before, const Change& after) {
  if (before.index() != after.index()) return false;
  if (const auto* old = std::get_if<Version>(&before)) {
    const auto& now = std::get<Version>(after);
    return std::tie(old->id, old->uid, old->resource_version, old->deleted, old->regarding) ==
           std::tie(now.id, now.uid, now.resource_version, now.deleted, now.regarding);
  }
  if (const auto* old = std::get_if<AuditEvidence>(&before)) {
    const auto subject = [](const AuditEntry& entry) {
      return std::tie(entry.target.resource, entry.target.ns, entry.target.name, entry.verb, entry.succeeded,
                      entry.dry_run, entry.received_at, entry.uid, entry.returned_version);
    };
    return subject(**old) == subject(*std::get<AuditEvidence>(after));
  }
  if (const auto* old = std::get_if<CloudEvidence>(&before)) {
    const CloudEvent& now = *std::get<CloudEvidence>(after);
    return std::tie((*old)->what, (*old)->failed, (*old)->desired_size, (*old)->instances, (*old)->group) ==
           std::tie(now.what, now.failed, now.desired_size, now.instances, now.group);
  }
  return true;
}

// The texts among the facts that now hold a placeholder, and the digest that the rules keep of a spec.
TextReplacement changed_texts(const Facts& before, const Facts& after) {
  TextReplacement changed;
  const auto* infrastructure = std::get_if<InfraPool>(&after);
  const std::vector<std::string> old_texts = texts_of(before);
  const std::vector<std::string> new_texts = texts_of(after);
  for (std::size_t i = 0; i < old_texts.size() && old_texts.size() == new_texts.size(); ++i) {
    const bool is_digest = infrastructure != nullptr && new_texts[i] == infrastructure->spec_digest;
    if (old_texts[i] != new_texts[i] && (is_digest || holds_placeholder(new_texts[i])))
      changed.add_value(old_texts[i], new_texts[i]);
  }
  return changed;
}

// Answers stay only if the rules see the same facts as before, but for a placeholder wherever they saw an erased text.
void check_and_note_effects(const Event& original, const TextReplacement& known, AlteredEvent& altered) {
  const Envelope& envelope = original.envelope;
  if (is_structural(envelope.type)) refuse_erasure(envelope, "it is part of a record that the log rests on");
  const Change before = decode_change(original);
  Change after;
  try {
    after = decode_change(altered.event);
  } catch (const InputError&) {
    refuse_erasure(envelope, "the event could not be read without it");
  }
  if (!is_about_the_same(before, after)) refuse_erasure(envelope, "it says which object or request that is about");
  const auto* version = std::get_if<Version>(&before);
  altered.changes_indexes = class_of(envelope.type) == EventClass::derived || std::holds_alternative<Coverage>(before);
  if (version == nullptr || version->facts == std::get<Version>(after).facts) return;
  const Facts& facts = std::get<Version>(after).facts;
  const Facts expected = with_texts_replaced(version->facts, known);
  altered.copies = changed_texts(expected, facts);
  if (with_texts_replaced(expected, altered.copies) != facts)
    refuse_erasure(envelope, "the rules read it, so answers would change");
  altered.changes_indexes = true;
}

}  // namespace

Alteration::Alteration(const ErasureRequest& request, const RedactionRules& kept, FingerprintSecret secret)
    : secret_(std::move(secret)) {
  if (request.text) {
    // No sender has a name with a line end, so none can make this fingerprint of a guess.
    text_.add_text(*request.text, Fingerprinter{secret_(), "\n"}.placeholder(erased_word, "", *request.text));
    with_copies_ = text_;
  } else {
    redaction_ = {.patterns = PathPatterns{request.redacted ? kept : request.rules()},
                  .with_defaults = request.redacted};
  }
}

std::optional<AlteredEvent> Alteration::apply(const Event& event) const {
  if (!redaction_ || class_of(event.envelope.type) == EventClass::derived) return with_texts_erased(event);
  const EventClass event_class = class_of(event.envelope.type);
  if (event_class != EventClass::version && event_class != EventClass::evidence) return std::nullopt;
  std::optional<RedactedData> redacted = redact_event(event, decode_change(event), *redaction_, secret_);
  if (!redacted) return std::nullopt;
  TextReplacement replaced;
  for (const auto& [value, placeholder] : redacted->placeholders) replaced.add_value(value, placeholder);
  AlteredEvent altered{.event = {event.envelope, std::make_shared<const std::string>(std::move(redacted->json))},
                       .paths = std::move(redacted->paths)};
  std::string& beside = altered.event.envelope.beside;  // It repeats parts of evidence.
  if (event_class == EventClass::evidence) beside = replaced.in_json(beside).value_or(beside);
  check_and_note_effects(event, {}, altered);
  return altered;
}

std::optional<AlteredEvent> Alteration::with_texts_erased(const Event& event) const {
  const Envelope& envelope = event.envelope;
  const bool is_derived = class_of(envelope.type) == EventClass::derived;
  const TextReplacement& texts = is_derived ? with_copies_ : text_;
  const std::optional<std::string> data = texts.in_json(*event.data);
  const std::optional<std::string> beside = text_.in_json(envelope.beside);
  const std::optional<std::string> sender = text_.in_text(envelope.sender);
  if (text_.in_text(envelope.source) || text_.in_text(envelope.ns))
    refuse_erasure(envelope, "it is part of the name of the source or the namespace");
  if (!data && !beside && !sender) return std::nullopt;
  AlteredEvent altered{.event = {envelope, data ? std::make_shared<const std::string>(*data) : event.data}};
  altered.event.envelope.beside = beside.value_or(envelope.beside);
  altered.event.envelope.sender = sender.value_or(envelope.sender);
  check_and_note_effects(event, text_, altered);
  return altered;
}

bool Alteration::add_copies(const TextReplacement& copies) {
  const std::size_t known = with_copies_.size();
  with_copies_.add(copies);
  return with_copies_.size() != known;
}

bool Alteration::apply(std::map<std::string, std::string>& scopes) const {
  bool has_changed = false;
  for (auto& [name, bytes] : scopes) {
    if (text_.in_text(name))
      throw InputError("nothing was erased: it is part of the name of a cluster, a namespace or a kind");
    std::string altered = scope_with_texts_replaced(bytes, with_copies_);
    has_changed = has_changed || altered != bytes;
    bytes = std::move(altered);
  }
  return has_changed;
}

bool Alteration::apply(std::string& cursor) const {
  const std::optional<std::string> altered = text_.in_json(cursor);
  if (altered) cursor = *altered;
  return altered.has_value();
}

}  // namespace poolbook
