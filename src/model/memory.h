#pragma once

// What the rules remember between events. schema/state.capnp mirrors these member by member.

#include <string>

#include "model/facts.h"
#include "model/names.h"

namespace poolbook {

// An object that exists, of any kind.
struct Presence {
  ObjectId id;
  std::string uid;
  std::string home;  // The scope that holds its facts, or empty.
  bool operator==(const Presence&) const = default;
};

// One instance of a pool, from when its ID is listed until both the ID and its Node are gone.
struct Member {
  std::string pool;
  std::string provider_id;
  Timestamp listed_at;
  std::optional<Timestamp> retired_at;  // When its ID left the list.
  std::optional<NodeRef> node;
  std::string version;
  bool ready = false;
  bool cordoned = false;
  bool operator==(const Member&) const = default;
};

struct PoolMemory {
  Sequence refs_written_by;  // The event that last changed the node references in its status.
  bool operator==(const PoolMemory&) const = default;
};

// That a health check last found a Machine unhealthy.
struct UnhealthyTarget {
  std::string machine;
  std::string uid;
  std::string reason;
  Timestamp since;
  bool operator==(const UnhealthyTarget&) const = default;
};

struct CheckMemory {
  bool remediation_blocked = false;
  bool operator==(const CheckMemory&) const = default;
};

struct ClusterMemory {
  Sequence last_change;
  bool operator==(const ClusterMemory&) const = default;
};

// What the rules are run for: one pool, one health check or one cluster.
struct Unit {
  enum class Kind { pool, check, cluster };
  std::string scope;
  Kind kind = Kind::pool;
  std::string name;
  friend auto operator<=>(const Unit&, const Unit&) = default;
};

// When a unit's rules must run again though nothing has changed.
struct Deadline {
  Timestamp at;
  Unit unit;
  friend auto operator<=>(const Deadline&, const Deadline&) = default;
};

}  // namespace poolbook
