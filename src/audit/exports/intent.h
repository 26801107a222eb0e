#pragma once

// What people ask of an object, apart from all that controllers report. Pure.

#include <optional>
#include <string>
#include <vector>

#include "audit/exports/governed.h"
#include "model/edit.h"
#include "model/event.h"
#include "model/facts.h"
#include "model/names.h"

namespace poolbook {

// One version of an object that the change register is about.
struct Intent {
  Envelope envelope;
  ObjectId id;
  RegisterRules rules = RegisterRules::current;
  Governed role = Governed::nothing;  // A MachineSet of a deployment has none, since a controller writes it.
  std::string uid;
  std::string api_version;
  std::optional<std::int64_t> generation;
  std::optional<Timestamp> created_at;
  bool is_deleting = false;
  Fields fields;  // Those whose changes are registered.
  Labels annotations;
  Facts member;  // Only for a Machine or a Node, of which no field is registered.
  Data data;

  [[nodiscard]] bool is_gone() const { return envelope.type == EventType::object_deleted; }
  [[nodiscard]] bool is_same_life(const Intent& other) const {
    return uid == other.uid || uid.empty() || other.uid.empty();
  }
};

[[nodiscard]] Intent read_intent(const Event& version, RegisterRules rules);

struct IntentChange {
  enum class Kind { created, first_seen, deleted, replaced, field };  // What is `replaced` was deleted unseen.

  Kind kind = Kind::field;
  std::string field;  // A JSON Pointer, which ends at a list.
  std::string name;   // As the register calls it.
  std::string before;
  std::string after;
  bool needs_person = false;  // It is a controller's routine work, unless the audit log shows that a person did it.
};

// Returns the changes that `after` shows. `before` is null if no object had that name.
[[nodiscard]] std::vector<IntentChange> changes_between(const Intent* before, const Intent& after);

}  // namespace poolbook
