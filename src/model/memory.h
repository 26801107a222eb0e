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

// One instance of a pool, from when its ID is listed until an hour after both the ID and its Node are gone: that is
// how late the cloud's account of its end may come.
struct Member {
  std::string pool;
  std::string provider_id;
  Timestamp listed_at;
  std::optional<Timestamp> retired_at;  // When its ID left the list.
  std::optional<NodeRef> node;          // While there is one.
  Sequence changed_by;

  // Of its Node, or of its last.
  NodeRef last_node;
  std::string version;
  bool ready = false;
  bool cordoned = false;
  std::optional<Timestamp> marked_since;  // Chosen to go first in a scale-down.
  std::optional<Timestamp> joined_at;
  std::optional<Timestamp> unready_since;
  std::optional<Timestamp> drained_since;  // Cordoned, or tainted for deletion.
  std::optional<Timestamp> deleted_at;
  bool deleted_while_retired = false;

  // By the cloud's events.
  std::optional<Timestamp> ended_at;
  bool reclaimed = false;
  Sequence ended_by;

  [[nodiscard]] bool was_ready_at(Timestamp time) const {
    return joined_at && *joined_at <= time && unready_since.value_or(Timestamp::max()) > time &&
           deleted_at.value_or(time) >= time;
  }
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

// Since when a symptom has stood unchanged, while its finding waits.
struct Suspicion {
  Timestamp since;
  std::string fingerprint;
  bool operator==(const Suspicion&) const = default;
};

// One occurrence that a rule counts. The rule says what `value`, `text` and `about` hold.
struct Mark {
  Timestamp time;
  Sequence seq;
  Count value = 0;
  std::string text;
  std::string about;
  bool operator==(const Mark&) const = default;
};

struct Tally {
  std::vector<Mark> marks;
  bool operator==(const Tally&) const = default;
};

// What the rules are run for: one pool, health check or cluster, or the coverage of one source.
struct Unit {
  enum class Kind { pool, check, cluster, source };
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
