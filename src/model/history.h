#pragma once

#include <optional>
#include <string>

#include "model/action.h"
#include "model/topology.h"

namespace poolbook {

// A field before or after a change: a number or a text.
struct FieldValue {
  std::optional<Count> number;
  std::string text;
  bool operator==(const FieldValue&) const = default;
};

// How a pool, or one of its instances, stands after a change: what its timeline is drawn from.
struct RosterChange {
  enum class What { pool_sized, pool_gone, instance, unhealthy, not_unhealthy };  // The values are stored.

  What what = What::instance;
  std::optional<Count> desired;  // For `pool_sized`.
  std::string provider_id;       // For all but those of the pool.
  // For `instance`.
  bool listed = false;
  bool has_node = false;
  bool ready = false;
  bool cordoned = false;
  std::string node;  // The name of its Node, or of its last.
  std::string version;
  std::string zone;
  bool operator==(const RosterChange&) const = default;
};

// One thing that happened, in words. History is derived, and is not in the log.
struct HistoryItem {
  Sequence seq;  // The event that showed it, or, after a timeout, the last that had changed the cluster.
  Timestamp time;
  std::string type;
  Subject subject;
  std::string summary;
  std::optional<FieldValue> old_value;
  std::optional<FieldValue> new_value;
  std::optional<TopologyStep> step;
  std::optional<Timestamp> found_after;  // It happened at some moment between this and `time`.
  bool by_timeout = false;               // Nobody did it: time passed, or it is the outcome of other things.
  // Whose history it is part of, each as `namespace/name` or empty.
  std::string pool;
  std::string check;
  std::string cluster;
  std::optional<RosterChange> roster;
  bool operator==(const HistoryItem&) const = default;
};

// Where an event belongs, for filters. Each is `namespace/name` or empty.
struct Placement {
  std::string cluster;
  std::string pool;
};

}  // namespace poolbook
