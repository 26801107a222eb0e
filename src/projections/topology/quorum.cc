#include "projections/topology/quorum.h"

#include <algorithm>

namespace poolbook {
namespace {

// A mark for each replica that has outlasted its Machine: the Node's name as `text`, and its uid as `about`.
constexpr const char* former_voters_key = "former voters";

Tally former_voters(const Scope& cluster) {
  const auto* known = cluster.find<Tally>(former_voters_key);
  return known != nullptr ? *known : Tally{};
}

bool is_mark_of(const Mark& mark, const Node* node) {
  return node != nullptr && mark.text == node->meta.name && mark.about == node->meta.uid;
}

// When the deletion of its Machine began.
std::optional<Timestamp> leaving_since(const Node& replica, const Scope& cluster) {
  std::optional<Timestamp> since;
  for (const Mark& mark : former_voters(cluster).marks) {
    if (is_mark_of(mark, &replica)) since = mark.time;
  }
  for (const Machine* machine : cluster.machines_on(replica.meta.name)) {
    since = machine->meta.deleting_since;
    if (!since) break;
  }
  return since;
}

bool is_voter(const Node& replica, const TopologyMemory& memory, const Scope& cluster) {
  const auto is_joining = [&](const ClusterPart& part) { return part.joining && part.node.name == replica.meta.name; };
  if (std::ranges::any_of(memory.parts, is_joining)) return false;
  const std::optional<Timestamp> since = leaving_since(replica, cluster);
  // Without quorum etcd cannot let a member go, so deleting the Machines of those that failed does not restore it.
  return !since || (!replica.ready && memory.quorum_loss.lasts && memory.quorum_loss.started_at < *since);
}

void forget_former_voters(Turn& turn) {
  Tally former = former_voters(turn.scope());
  std::erase_if(former.marks, [&](const Mark& mark) { return !is_mark_of(mark, turn.scope().find<Node>(mark.text)); });
  former.marks.empty() ? turn.forget<Tally>(former_voters_key) : turn.remember(former_voters_key, std::move(former));
}

}  // namespace

std::vector<const Node*> voters_of(const Topology& topology, const TopologyMemory& memory, const ClusterView& view) {
  std::vector<const Node*> voters = topology.replicas;
  std::erase_if(voters, [&](const Node* replica) { return !is_voter(*replica, memory, view.scope); });
  if (voters.empty()) std::ranges::copy_if(topology.replicas, std::back_inserter(voters), &Node::ready);
  return voters.empty() ? topology.replicas : voters;
}

void follow_quorum(const Topology& topology, TopologyMemory& memory, Turn& turn) {
  forget_former_voters(turn);
  if (topology.replicas.empty()) memory.quorate_at.reset();
  const std::vector<const Node*> voters = voters_of(topology, memory, turn.view);
  const bool has_quorum = 2 * std::ranges::count_if(voters, &Node::ready) > std::ssize(voters);
  if (topology.quorum() == true && !memory.quorate_at) memory.quorate_at = turn.view.now;
  memory.quorum_loss.set(memory.quorate_at && !has_quorum, turn.view.now);
}

void note_former_voter(const Machine& machine, Turn& turn) {
  const auto* node = turn.scope().find<Node>(machine.node);
  if (node == nullptr || !is_replica(*node, turn.view)) return;
  Tally former = former_voters(turn.scope());
  former.marks.push_back({.time = machine.meta.deleting_since.value_or(turn.view.now),
                          .seq = turn.cause(),
                          .text = node->meta.name,
                          .about = node->meta.uid});
  turn.remember(former_voters_key, std::move(former));
}

}  // namespace poolbook
