#pragma once

// What the rules remember of a cluster's shape. schema/state.capnp mirrors these member by member.

#include <optional>
#include <string>
#include <vector>

#include "model/facts.h"
#include "model/history_type.h"

namespace poolbook {

// A replica of the control plane, or a zone of workers.
struct ClusterPart {
  enum class Kind { replica, worker_zone };

  Kind kind = Kind::replica;
  NodeRef node;  // Of a replica.
  std::string zone;
  bool joining = false;                // It was added, and has not been Ready yet.
  std::optional<Timestamp> out_since;  // Since when none of its Nodes has been both Ready and uncordoned.
  bool operator==(const ClusterPart&) const = default;
};

// One part added or removed, and how the cluster fared from then until all its Nodes were Ready.
struct TopologyStep {
  enum class Held { unknown, yes, no };

  ClusterPart part;
  bool added = false;
  Timestamp started_at;
  std::optional<Timestamp> ready_at;
  Held quorum = Held::unknown;
  Held api = Held::unknown;
  Held canaries = Held::unknown;
  std::vector<std::string> failed_canaries;
  bool operator==(const TopologyStep&) const = default;
};

// These are their keys in the state. Steps sort by the event that started them, and then additions come first.
[[nodiscard]] std::string part_key(ClusterPart::Kind kind, std::string_view name);
[[nodiscard]] std::string part_key(const ClusterPart& part);
[[nodiscard]] std::string step_key(const TopologyStep& step, Sequence started_by);

// The type of the item of history that starts it.
[[nodiscard]] HistoryType type_of(const TopologyStep& step);

// The last outage of one kind. Steps are judged by these, so that one can look back to before it was noticed.
struct Outage {
  std::string about;
  bool lasts = false;
  Timestamp started_at;
  std::optional<Timestamp> ended_at;

  [[nodiscard]] bool reaches(Timestamp time) const { return lasts || (ended_at && *ended_at >= time); }
  void set(bool troubled, Timestamp now) {
    if (!lasts && troubled) started_at = now;
    if (lasts && !troubled) ended_at = now;
    lasts = troubled;
  }
  bool operator==(const Outage&) const = default;
};

struct TopologyMemory {
  Timestamp first_seen_at;
  bool cluster_deleted = false;  // Its last Nodes may still be in the state.
  // Only format 1 has these two. Now each part, and each step that is under way, is an entry of its own.
  std::vector<ClusterPart> parts;
  std::vector<TopologyStep> steps;
  std::optional<Timestamp> quorate_at;  // When the control plane first had quorum.
  Outage quorum_loss;
  Outage node_gap;  // About its reason.
  Outage management_gap;
  std::vector<Outage> canary_outages;  // One for each canary that has been available, about its name.
  bool operator==(const TopologyMemory&) const = default;
};

}  // namespace poolbook
