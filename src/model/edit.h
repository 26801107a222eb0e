#pragma once

// What attribution compares: a change that was seen, and the writes that may have made it.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/audit_entry.h"
#include "model/sequence.h"

namespace poolbook {

// By JSON Pointer, such as `/spec/replicas`. A list is one field. The value is JSON, and `null` for an absent field.
using Fields = std::map<std::string, std::string, std::less<>>;

// Whether `field` is `outer` or lies inside it.
[[nodiscard]] inline bool is_within(std::string_view field, std::string_view outer) {
  return field.starts_with(outer) && (field.size() == outer.size() || field[outer.size()] == '/');
}

// An entry of managedFields that holds one of the changed fields.
struct FieldOwner {
  std::string manager;
  std::optional<Timestamp> time;  // In whole seconds. A write through /scale leaves none.
  bool renewed = false;           // The entry is new, or its time has moved.
  bool holds_whole = false;       // It holds a whole field, and not just items of a list.
};

// What one version of an object shows to have happened.
struct Edit {
  enum class Kind { creation, change, deletion };

  Kind kind = Kind::change;
  Sequence seq;
  std::string api_version;  // Without the group.
  std::string uid;
  std::string version;  // Its resourceVersion.
  std::string earlier_version;
  Timestamp created_at;
  Timestamp seen_at;
  std::optional<Timestamp> unseen_since;   // If versions may have been missed, from when.
  std::optional<Timestamp> delayed_since;  // If it is the very next version but was held up in a gap, from when.
  std::optional<Timestamp> stamped_at;     // The second of a creation or deletion, by the API server's clock.
  Fields fields;                           // Those that changed and are asked about, with their new values.
  std::vector<FieldOwner> owners;

  // From when it may have happened, by the recorder's clock.
  [[nodiscard]] Timestamp since() const {
    return std::min(unseen_since.value_or(seen_at), delayed_since.value_or(seen_at));
  }
};

// An audit entry, with what its bodies tell.
struct Write {
  Sequence seq;
  AuditEntry entry;
  std::optional<std::vector<std::string>> patched;    // The only fields that it can have changed, if that is known.
  Fields values;                                      // What it left in fields other than lists, as far as is known.
  std::optional<std::set<std::string>> deleted_uids;  // Those of a collection, if they are known.
};

}  // namespace poolbook
