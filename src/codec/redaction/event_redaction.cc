#include "codec/redaction/event_redaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/placeholder.h"

namespace poolbook {
namespace {

// Whoever can write one object must not learn from its fingerprints about another's values. But a selector and a
// taint are held against other objects of the namespace.
std::string fingerprint_scope(const Envelope& envelope, const ObjectId& id, KeyPath path) {
  constexpr auto shared = std::to_array<std::string_view>({"labels", "matchLabels", "matchExpressions", "taints"});
  if (path.size() > 1 && std::ranges::find(shared, path[path.size() - 2]) != shared.end()) return envelope.ns;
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
    if (version != nullptr && !fingerprinter) fingerprinter.emplace(secret(), event.envelope.sender);
    std::string placeholder{redacted_word};
    if (fingerprinter)
      placeholder =
          fingerprinter->placeholder(redacted_word, fingerprint_scope(event.envelope, version->id, path), value);
    redacted.paths.insert(text_of(path));
    redacted.placeholders.emplace(value, placeholder);
    return placeholder;
  });
  if (!json) return std::nullopt;
  redacted.json = std::move(*json);
  return redacted;
}

}  // namespace poolbook
