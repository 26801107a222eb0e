#include "projections/topology/follow.h"

#include <algorithm>
#include <utility>

#include "projections/topology/quorum.h"
#include "projections/topology/steps.h"

namespace poolbook {
namespace {

// How long the Nodes that a cluster already had may take to come in, when it is first seen.
constexpr std::chrono::seconds first_sight{10};
// kubeadm gives a Node its role only after it has registered, and has joined etcd.
constexpr std::chrono::minutes time_for_a_role{1};

bool is_same_part(const ClusterPart& a, const ClusterPart& b) {
  return a.kind == b.kind && (a.kind == ClusterPart::Kind::replica ? a.node == b.node : a.zone == b.zone);
}

class TopologyFollower {
 public:
  TopologyFollower(const Topology& topology, TopologyMemory& memory, Turn& turn)
      : topology_(topology), memory_(memory), turn_(turn), view_(turn.view) {}

  void follow_gaps() {
    const bool was_in_gap = memory_.node_gap.lasts;
    memory_.management_gap.set(!view_.management_covered, view_.now);
    memory_.node_gap.set(!view_.nodes_covered, view_.now);
    const Coverage* coverage = view_.state.coverage(view_.name.text());
    // The first reason is the cause. Later ones tell of catching up.
    if (coverage == nullptr || coverage->covered || was_in_gap) return;
    memory_.node_gap.about = coverage->reason;
    memory_.node_gap.started_at = coverage->since;
  }

  void follow_parts() {
    gone_ = std::exchange(memory_.parts, {});
    for (const Node* node : topology_.replicas) {
      NodeTally tally;
      tally.add(*node);
      follow_part({.node = {node->meta.name, node->meta.uid}, .zone = node->zone}, tally);
    }
    for (const auto& [zone, tally] : topology_.workers.zones) {
      if (!zone.empty()) follow_part({.kind = ClusterPart::Kind::worker_zone, .zone = std::string{zone}}, tally);
    }
    for (const ClusterPart& part : gone_) start_removal(part, topology_, memory_, turn_);
  }

  void follow_canaries() {
    std::vector<Outage>& outages = memory_.canary_outages;
    for (const auto& [name, canary] : view_.scope.all<Canary>()) {
      const auto outage = std::ranges::find(outages, name, &Outage::about);
      if (outage != outages.end()) {
        outage->set(!canary.available, view_.now);
      } else if (canary.available) {
        outages.push_back({.about = name});
      }
    }
    std::erase_if(outages, [&](const Outage& outage) { return view_.scope.find<Canary>(outage.about) == nullptr; });
  }

 private:
  void follow_part(ClusterPart part, const NodeTally& tally) {
    const auto known = std::ranges::find_if(gone_, [&](const ClusterPart& other) { return is_same_part(part, other); });
    if (known != gone_.end()) {
      part.joining = known->joining;
      part.out_since = known->out_since;
      gone_.erase(known);
    } else if (const Node* node = oldest_node_of(part); node == nullptr) {
      return;
    } else if (!was_there_all_along(*node)) {
      part.joining = true;
      start_addition(part, appearance_of(part, *node), topology_, memory_, turn_);
    }
    part.joining = part.joining && tally.ready == 0;
    part.out_since = tally.in_service > 0 ? std::nullopt : std::optional{part.out_since.value_or(view_.now)};
    memory_.parts.push_back(std::move(part));
  }

  // Null for a zone whose Nodes may all be replicas to be.
  [[nodiscard]] const Node* oldest_node_of(const ClusterPart& part) {
    if (part.kind == ClusterPart::Kind::replica) return view_.scope.find<Node>(part.node.name);
    const Node* oldest = nullptr;
    for (const auto& [name, node] : view_.scope.all<Node>()) {
      const bool is_older =
          node.zone == part.zone && (oldest == nullptr || node.meta.created_at < oldest->meta.created_at);
      if (is_older && is_surely_a_worker(node)) oldest = &node;
    }
    return oldest;
  }

  [[nodiscard]] bool is_surely_a_worker(const Node& node) {
    if (is_replica(node, view_)) return false;
    if (!view_.scope.members_with(node.provider_id).empty() || node.owner.kind == "MachinePool") return true;
    for (const auto& [name, machine] : view_.scope.all<Machine>()) {
      if (machine.node == node.meta.name || (!node.provider_id.empty() && machine.provider_id == node.provider_id))
        return !is_control_plane_machine(machine);
    }
    const Timestamp sure_at = node.meta.created_at + time_for_a_role;
    turn_.wake_at(sure_at);
    return view_.now >= sure_at || was_there_all_along(node);
  }

  // A zone may have had to wait until its Node was known to be a worker.
  [[nodiscard]] Timestamp appearance_of(const ClusterPart& part, const Node& node) const {
    const Timestamp created_at = node.meta.created_at;
    const bool has_waited = part.kind == ClusterPart::Kind::worker_zone && created_at < view_.now &&
                            view_.now <= created_at + time_for_a_role;
    return has_waited ? created_at : view_.now;
  }

  [[nodiscard]] bool was_there_all_along(const Node& node) const {
    return view_.now <= memory_.first_seen_at + first_sight &&
           node.meta.created_at < memory_.first_seen_at - first_sight;
  }

  const Topology& topology_;
  TopologyMemory& memory_;
  Turn& turn_;
  const ClusterView& view_;
  std::vector<ClusterPart> gone_;  // The parts of last time that have not been met again.
};

}  // namespace

void note_topology(const Cluster* after, Turn& turn) {
  const auto* memory = turn.view.scope.find<TopologyMemory>();
  if (memory == nullptr) return;
  if (after == nullptr) {
    turn.remember("", TopologyMemory{.cluster_deleted = true});
  } else if (memory->cluster_deleted) {
    turn.forget<TopologyMemory>("");
  }
}

void note_topology(const Machine* before, const Machine* after, Turn& turn) {
  if (after == nullptr) note_former_voter(*before, turn);
  const Machine& machine = after != nullptr ? *after : *before;
  const bool is_unchanged = before != nullptr && after != nullptr && before->node == after->node &&
                            before->provider_id == after->provider_id &&
                            before->meta.deleting_since == after->meta.deleting_since;
  // A pool speaks for its own Machines.
  if (machine.pool.empty() && !is_unchanged) turn.wake(Unit::Kind::cluster, turn.view.name.name);
}

const TopologyMemory* living_topology(const ClusterView& view) {
  const auto* memory = view.scope.find<TopologyMemory>();
  const auto* cluster = view.scope.find<Cluster>(view.name.name);
  const bool is_going =
      memory == nullptr || memory->cluster_deleted || (cluster != nullptr && cluster->meta.deleting_since);
  return is_going ? nullptr : memory;
}

void follow_topology(const Topology& topology, Turn& turn) {
  const ClusterView& view = turn.view;
  const auto* known = view.scope.find<TopologyMemory>();
  if (known == nullptr ? !view.nodes_covered : known->cluster_deleted) return;
  TopologyMemory memory = known != nullptr ? *known : TopologyMemory{.first_seen_at = view.now};

  TopologyFollower follower{topology, memory, turn};
  follower.follow_gaps();
  if (view.nodes_covered) {
    follower.follow_parts();
    follow_quorum(topology, memory, turn);
    follower.follow_canaries();
    follow_steps(topology, memory, turn);
  }
  if (known == nullptr || memory != *known) turn.remember("", std::move(memory));
}

}  // namespace poolbook
