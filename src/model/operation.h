#pragma once

// What was being attempted with a pool, and how far it got. schema/state.capnp mirrors these member by member.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/history.h"

namespace poolbook {

// A member that is not yet as it should be.
struct Straggler {
  enum class Reason { no_node, other_version, not_ready, outdated, deleting };

  Reason reason = Reason::no_node;
  std::string provider_id;
  std::string node;
  std::string version;
  std::string machine;
  bool operator==(const Straggler&) const = default;
};

// A pool's Nodes against those that it had when an operation started.
struct Progress {
  std::vector<std::string> nodes_added;
  std::vector<std::string> nodes_removed;
  std::vector<Straggler> stragglers;
  std::vector<std::string> missing;  // What keeps it from converging, in words.
  std::optional<Count> up_to_date;
  bool operator==(const Progress&) const = default;
};

// While it runs it is rule memory. It is written once more as it ends, and then forgotten: the index keeps that.
struct Operation {
  enum class Type { scale, upgrade, rollout };
  enum class State { running, converged, superseded, abandoned };

  Type type = Type::scale;
  State state = State::running;
  Subject pool;
  FieldValue old_value;
  FieldValue new_value;
  Timestamp opened_at;
  Sequence opened_by;  // The version that holds the change, or the event with which a `rolloutAfter` came due.
  std::optional<Timestamp> found_after;
  std::optional<Timestamp> closed_at;
  std::optional<Count> lowest_ready;  // Unset until the Nodes have been seen.
  bool covered = true;                // No gap has fallen within it.
  std::vector<NodeRef> first_nodes;   // Only a base of format 1 has these, in place of OperationNodes.
  Progress progress;                  // Only once it has ended, so that a rollout does not rewrite it at every Node.
  std::vector<std::string> fields;    // The JSON Pointers of what changed in the template.
  RolloutStrategy strategy;
  Sequence asked_by;  // The version that set `rolloutAfter`, if that is not `opened_by`.
  bool operator==(const Operation&) const = default;
};

// A Node that has joined or left the pool since its running operation started.
struct OperationNode {
  NodeRef node;
  bool added = false;
  bool operator==(const OperationNode&) const = default;
};

// The item of history that tells of its start.
[[nodiscard]] HistoryItem change_behind(const Operation& operation);

// Such as `spec.template.spec.infrastructureRef.name from a to b`. The values are those of the first field.
[[nodiscard]] std::string fields_in_words(const std::vector<std::string>& fields, const FieldValue& before,
                                          const FieldValue& after);

[[nodiscard]] std::string_view name_of(Straggler::Reason reason);
[[nodiscard]] std::string_view name_of(Operation::Type type);
[[nodiscard]] std::string_view name_of(Operation::State state);

}  // namespace poolbook
