#pragma once

// What an erasure does to one event, and to a base. Pure.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "audit/erasure/request.h"
#include "codec/redaction/redaction.h"
#include "codec/redaction/text_replacement.h"

namespace poolbook {

struct AlteredEvent {
  Event event;
  std::set<std::string> paths;  // Of the fields that were redacted. None for a text.
  TextReplacement copies;       // The values that the rules read, and so may have copied into their state and events.
  bool changes_indexes = false;
  std::optional<ObjectId> object;  // Set if the event is a version of an object, and not its deletion.
};

class Alteration {
 public:
  // `kept` are the log's own rules of redaction.
  Alteration(const ErasureRequest& request, const RedactionRules& kept, FingerprintSecret secret);

  // Returns the altered event, or nothing if the event holds nothing to erase. Throws InputError if altering it would
  // change what it is about, what the rules make of it, or a record that proofs depend on.
  [[nodiscard]] std::optional<AlteredEvent> apply(const Event& event) const;

  // From here on, erases these from derived events and from bases too. Returns whether any was new.
  bool add_copies(const TextReplacement& copies);

  // These alter the scopes of a base and the value of a cursor, and return whether anything changed.
  bool apply(std::map<std::string, std::string>& scopes) const;
  bool apply(std::string& cursor) const;

 private:
  [[nodiscard]] std::optional<AlteredEvent> with_texts_erased(const Event& event) const;

  std::optional<Redaction> redaction_;  // Unset for a text.
  FingerprintSecret secret_;
  TextReplacement text_;  // Empty for a field.
  TextReplacement with_copies_;
};

}  // namespace poolbook
