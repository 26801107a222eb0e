#pragma once

// The `retention.erased` event. An altered event keeps its Merkle leaf, so that earlier checkpoints still verify. What
// it holds since is fixed here, by the hash of its new line. Pure.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "audit/erasure/request.h"
#include "audit/note.h"
#include "model/event.h"

namespace poolbook {

// The base that an erasure altered, in place of the one that the pruning logged.
struct AlteredBase {
  Sequence last;
  Digest hash{};
};

struct ErasureRecord {
  std::string reason;
  std::string erased_by;
  std::string what;                   // `a text`, `the field spec.owner` ...
  std::map<Sequence, Digest> events;  // Each with its altered_line_hash.
  std::optional<AlteredBase> base;
  std::optional<Note> signature;  // Unset unless it is of this very record. Whose it is has not been checked.

  // Throws InputError.
  [[nodiscard]] static ErasureRecord read(const Event& event);

  // The record is signed apart from the log, since an auditor's checkpoint may be older than it.
  using Sign = std::function<std::string(std::string_view kind, std::string_view body)>;
  [[nodiscard]] std::string signed_json(const Sign& sign) const;
};

[[nodiscard]] std::string what_is_erased(const ErasureRequest& request);

// Returns the leaf hash of the event's line without its `erased` member.
[[nodiscard]] Digest altered_line_hash(Event event);

}  // namespace poolbook
