#pragma once

#include <string>
#include <vector>

#include "codec/json.h"

namespace poolbook {

struct FieldChange {
  std::string field;     // As `spec.replicas`, `metadata.labels[a.b/c]` or `status.conditions[Ready].status`.
  std::string old_json;  // Empty if it was absent.
  std::string new_json;
};

// If so, nobody changed the spec, and a difference that redaction can have made in it is no change.
[[nodiscard]] bool has_same_generation(Json before, Json after);

// How two versions of an object differ, by field, less the API server's own bookkeeping. Either may be absent.
// A list is one field, but for conditions, which go by their type.
[[nodiscard]] std::vector<FieldChange> field_changes(Json before, Json after);

}  // namespace poolbook
