#pragma once

// What was being attempted with a pool, and how far it got. schema/state.capnp mirrors these member by member.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/history.h"

namespace poolbook {

// A listed instance that is not yet as it should be.
struct Straggler {
  enum class Reason { no_node, other_version, not_ready };

  Reason reason = Reason::no_node;
  std::string provider_id;
  std::string node;
  std::string version;
  bool operator==(const Straggler&) const = default;
};

// A pool's Nodes against those that it had when an operation started.
struct Progress {
  std::vector<std::string> nodes_added;
  std::vector<std::string> nodes_removed;
  std::vector<Straggler> stragglers;
  std::vector<std::string> missing;  // What keeps it from converging, in words.
  bool operator==(const Progress&) const = default;
};

// While it runs it is rule memory. It is written once more as it ends, and then forgotten: the index keeps that.
struct Operation {
  enum class Type { scale, upgrade };
  enum class State { running, converged, superseded, abandoned };

  Type type = Type::scale;
  State state = State::running;
  Subject pool;
  FieldValue old_value;
  FieldValue new_value;
  Timestamp opened_at;
  Sequence opened_by;  // The version of the pool that holds the change.
  std::optional<Timestamp> found_after;
  std::optional<Timestamp> closed_at;
  std::optional<Count> lowest_ready;  // Unset until the Nodes have been seen.
  bool covered = true;                // No gap has fallen within it.
  std::vector<NodeRef> first_nodes;   // Only a base of format 1 has these, in place of OperationNodes.
  Progress progress;                  // Only once it has ended, so that a rollout does not rewrite it at every Node.
  bool operator==(const Operation&) const = default;
};

// A Node that has joined or left the pool since its running operation started.
struct OperationNode {
  NodeRef node;
  bool added = false;
  bool operator==(const OperationNode&) const = default;
};

// The item of history that tells of its start, less the summary.
[[nodiscard]] HistoryItem change_behind(const Operation& operation);

[[nodiscard]] std::string_view name_of(Straggler::Reason reason);
[[nodiscard]] std::string_view name_of(Operation::Type type);
[[nodiscard]] std::string_view name_of(Operation::State state);

}  // namespace poolbook
