#pragma once

// What people ask of a pool, a MachineDeployment or a control plane, apart from all that controllers report. Pure.

#include <optional>
#include <string>
#include <vector>

#include "model/edit.h"
#include "model/event.h"
#include "model/facts.h"
#include "model/names.h"

namespace poolbook {

enum class Governed { nothing, pool, infrastructure, deployment, control_plane };

// Returns the role that a kind of the management cluster has in the change register.
[[nodiscard]] Governed governed_as(std::string_view group, std::string_view kind);

// One version of an object that the change register is about.
struct Intent {
  Envelope envelope;
  ObjectId id;
  Governed role = Governed::nothing;
  std::string uid;
  std::string api_version;
  std::optional<std::int64_t> generation;
  std::optional<Timestamp> created_at;
  bool is_deleting = false;
  Fields fields;  // Those whose changes are registered.
  Labels annotations;

  [[nodiscard]] bool is_gone() const { return envelope.type == EventType::object_deleted; }
  [[nodiscard]] bool is_same_life(const Intent& other) const {
    return uid == other.uid || uid.empty() || other.uid.empty();
  }
};

[[nodiscard]] Intent read_intent(const Event& version);

struct IntentChange {
  enum class Kind { created, first_seen, deleted, replaced, field };  // What is `replaced` was deleted unseen.

  Kind kind = Kind::field;
  std::string field;  // A JSON Pointer.
  std::string name;   // As the register calls it.
  std::string before;
  std::string after;
};

// Returns the changes that `after` shows. `before` is null if no object had that name.
[[nodiscard]] std::vector<IntentChange> changes_between(const Intent* before, const Intent& after);

}  // namespace poolbook
