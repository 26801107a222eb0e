#include "codec/redaction/event_redaction.h"

#include <fmt/core.h>

#include "codec/redaction/secret_keys.h"
#include "model/placeholder.h"

namespace poolbook {
namespace {

// Whoever can write one object must not learn from its fingerprints about another's values. But a selector is held
// against the labels of other objects in the namespace.
std::string fingerprint_scope(const Envelope& envelope, const ObjectId& id, KeyPath path) {
  if (is_of_label(path)) return envelope.ns;
  return fmt::format("{}\n{}\n{}\n{}\n{}", id.source, id.group, id.kind, id.ns, id.name);
}

}  // namespace

std::optional<RedactedData> redact_event(const Event& event, const Change& change, const Redaction& redaction,
                                         const FingerprintSecret& secret) {
  const EventClass event_class = class_of(event.envelope.type);
  if (event_class != EventClass::version && event_class != EventClass::evidence) return std::nullopt;
  const auto* version = std::get_if<Version>(&change);
  std::optional<Fingerprinter> fingerprinter;
  RedactedData redacted;
  std::optional<std::string> json = redact(*event.data, redaction, [&](KeyPath path, std::string_view value) {
    redacted.paths.insert(text_of(path));
    if (version == nullptr) return std::string{redacted_word};
    if (!fingerprinter) fingerprinter.emplace(secret(), event.envelope.sender);
    return fingerprinter->placeholder(redacted_word, fingerprint_scope(event.envelope, version->id, path), value);
  });
  if (!json) return std::nullopt;
  redacted.json = std::move(*json);
  return redacted;
}

}  // namespace poolbook
