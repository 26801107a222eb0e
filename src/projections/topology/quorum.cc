#include "projections/topology/quorum.h"

#include <algorithm>

#include "projections/engine/groups.h"
#include "projections/engine/rule_memory.h"

namespace poolbook {
namespace {

// A replica that has outlasted its Machine, whose deletion began at `time`.
struct FormerVoter {
  Timestamp time;
  std::string name;
  std::string uid;

  [[nodiscard]] bool is(const Node* node) const {
    return node != nullptr && name == node->meta.name && uid == node->meta.uid;
  }
};
BOOST_DESCRIBE_STRUCT(FormerVoter, (), (time, name, uid))
constexpr MemorySlot<FormerVoter> former_voter_slot{"former voters"};

std::vector<FormerVoter> former_voters(const Scope& cluster) {
  return rows_of(former_voter_slot, cluster.find<RuleMemory>(former_voter_slot.name));
}

void put_former_voters(const std::vector<FormerVoter>& voters, RuleContext& context) {
  put_rows(former_voter_slot, std::string{former_voter_slot.name}, voters, context);
}

// Returns the time at which the deletion of the replica's Machine began.
std::optional<Timestamp> leaving_since(const Node& replica, const Scope& cluster) {
  std::optional<Timestamp> since;
  for (const FormerVoter& voter : former_voters(cluster)) {
    if (voter.is(&replica)) since = voter.time;
  }
  for (const Machine* machine : cluster.index().machines_on(replica.meta.name)) {
    since = machine->meta.deleting_since;
    if (!since) break;
  }
  return since;
}

bool is_voter(const Node& replica, const TopologyMemory& memory, const Scope& cluster) {
  const auto* part = cluster.find<ClusterPart>(part_key(ClusterPart::Kind::replica, replica.meta.name));
  if (part != nullptr && part->joining) return false;
  const std::optional<Timestamp> since = leaving_since(replica, cluster);
  // Without quorum etcd cannot let a member go, so deleting the Machines of those that failed does not restore it.
  return !since || (!replica.ready && memory.quorum_loss.lasts && memory.quorum_loss.started_at < *since);
}

void forget_former_voters(RuleContext& context) {
  std::vector<FormerVoter> voters = former_voters(context.view.scope);
  std::erase_if(voters, [&](const FormerVoter& voter) { return !voter.is(context.view.scope.find<Node>(voter.name)); });
  put_former_voters(voters, context);
}

}  // namespace

std::vector<const Node*> voters_of(const TopologyMemory& memory, const ClusterView& view) {
  const std::vector<const Node*> replicas = replicas_of(view);
  std::vector<const Node*> voters = replicas;
  std::erase_if(voters, [&](const Node* replica) { return !is_voter(*replica, memory, view.scope); });
  if (voters.empty()) std::ranges::copy_if(replicas, std::back_inserter(voters), &Node::ready);
  return voters.empty() ? replicas : voters;
}

void QuorumFollower::follow(const NameSet& nodes, const Topology& topology, TopologyMemory& memory,
                            RuleContext& context) {
  const ClusterView& view = context.view;
  forget_former_voters(context);
  for (const std::string_view node : nodes) count(node, memory, view);
  if (std::exchange(counted_with_, memory.quorum_loss).value_or(memory.quorum_loss) != memory.quorum_loss) {
    for (const Node* replica : replicas_of(view)) count(replica->meta.name, memory, view);
  }

  const NodeCounts& replicas = topology.control_plane.total;
  const Count ready = voters_.empty() ? replicas.ready : std::ssize(ready_voters_);
  const Count voters = voters_.empty() ? replicas.ready : std::ssize(voters_);
  if (replicas.replicas == 0) memory.quorate_at.reset();
  if (topology.quorum() == true && !memory.quorate_at) memory.quorate_at = view.now;
  memory.quorum_loss.set(memory.quorate_at && 2 * ready <= voters + topology.lost_members, view.now);
}

void QuorumFollower::count(std::string_view node, const TopologyMemory& memory, const ClusterView& view) {
  const auto* facts = view.scope.find<Node>(node);
  const bool votes = facts != nullptr && is_replica(*facts, view) && is_voter(*facts, memory, view.scope);
  set_membership(voters_, node, votes);
  set_membership(ready_voters_, node, votes && facts->ready);
}

void note_former_voter(const Node& node, Timestamp since, RuleContext& context) {
  if (is_former_voter(node, context.view.scope)) return;
  std::vector<FormerVoter> voters = former_voters(context.view.scope);
  voters.push_back({since, node.meta.name, node.meta.uid});
  put_former_voters(voters, context);
}

bool is_former_voter(const Node& node, const Scope& cluster) {
  return std::ranges::any_of(former_voters(cluster), [&](const FormerVoter& voter) { return voter.is(&node); });
}

}  // namespace poolbook
