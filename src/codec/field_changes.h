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

// Returns the path of a member of `parent`, in the form of FieldChange::field.
[[nodiscard]] std::string path_of_member(const std::string& parent, std::string_view key);

// If two versions have one generation, nobody changed the spec, and only redaction can have made it differ.
[[nodiscard]] bool has_same_generation(Json before, Json after);

// Returns the fields in which two versions differ, less the API server's own bookkeeping. Either may be absent. A list
// is one field, but for conditions, which go by their type.
[[nodiscard]] std::vector<FieldChange> field_changes(Json before, Json after);

}  // namespace poolbook
