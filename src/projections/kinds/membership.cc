#include "projections/kinds/membership.h"

#include <algorithm>

#include "projections/clouds/infrastructure.h"
#include "projections/kinds/group_labels.h"
#include "projections/kinds/machine_pool/machine_pool.h"
#include "projections/kinds/member_rows.h"

namespace poolbook {
namespace {

using Basis = Member::Basis;

// A Machine keeps the name of its Node when that is gone, and a later Node may have the name.
const Node* node_of(const Machine& machine, const Scope& cluster) {
  if (const Node* node = cluster.node_with(machine.provider_id)) return node;
  const auto* named = cluster.find<Node>(machine.node);
  return named != nullptr && (named->provider_id.empty() || machine.provider_id.empty()) ? named : nullptr;
}

// Returns the pool that the Machine makes a member of. A MachinePool's Machines only mirror its list.
PoolKey pool_with_member(const Machine& machine, const Scope& cluster) {
  const PoolKey pool = pool_of(machine, cluster);
  const bool exists = pool.kind() == node_pool_kind || cluster.find<Pool>(pool) != nullptr;
  return exists && pool.kind() != machine_pool_kind ? pool : PoolKey{};
}

// A host that is used again can have its old Machine and its new one. Karpenter can ask for Machines, too.
const Machine* machine_behind(const Node& node, const Scope& cluster) {
  const auto rank = [](const Machine* machine) {
    return std::tuple{!machine->meta.deleting_since, machine->is_claim(), machine->meta.created_at};
  };
  const Machine* best = nullptr;
  for (const auto machines :
       {cluster.index().machines_with(node.provider_id), cluster.index().machines_on(node.meta.name)}) {
    for (const Machine* machine : machines) {
      const bool is_its = node_of(*machine, cluster) == &node && !pool_with_member(*machine, cluster).empty();
      if (is_its && (best == nullptr || rank(machine) > rank(best))) best = machine;
    }
  }
  return best;
}

PoolKey managed_pool_with(const std::string& group, const ClusterView& view) {
  if (group.empty()) return {};
  for (const auto& [key, pool] : view.scope.all<Pool>()) {
    const InfraPool* object = pool.infrastructure_name.empty() ? nullptr : infrastructure_pool_of(pool, view.state);
    if (object != nullptr && object->node_group == group) return pool.key();
  }
  return {};
}

// Settles the Nodes and Machines of one cluster.
class Settler {
 public:
  explicit Settler(RuleContext& context) : context_(context), scope_(context.view.scope) {}

  void settle(const Unsettled& work) {
    for (const PoolKey& key : work.pools) {
      if (key.kind() != node_pool_kind || scope_.find<Pool>(key) != nullptr) continue;
      imply_pool(key, context_);
      shrunk_.insert(key);
    }
    for (const PoolKey& key : work.lists) {
      if (const auto* pool = scope_.find<Pool>(key)) follow_provider_id_list(*pool, context_);
    }
    for (const std::string& name : work.machines) settle_machine(name);
    // Those two steps add the Nodes that they bear on.
    NameSet nodes = work.nodes;
    nodes.merge(std::exchange(context_.unsettled().nodes, {}));
    for (const std::string& name : nodes) settle_node(name);
    for (const PoolKey& key : work.pools) {
      for (const auto& [entry, member] : entries_under(scope_.all<Member>(), key)) update_member(member, context_);
    }
    for (const PoolKey& key : shrunk_) end_if_implied_and_empty(key, context_);
  }

 private:
  // A copy, since changing one of the members changes the index.
  static std::vector<const Member*> copy_of(ClusterIndex::Matches<Member> members) {
    return {members.begin(), members.end()};
  }

  void settle_machine(const std::string& name) {
    const auto* machine = scope_.find<Machine>(name);
    const PoolKey pool = machine != nullptr ? pool_with_member(*machine, scope_) : PoolKey{};
    for (const Member* member : copy_of(scope_.index().members_named(name))) {
      if (member->basis != Basis::machine && member->pool != pool) continue;
      if (member->node) context_.unsettled().nodes.insert(member->node->name);
      if (member->pool == pool && machine_of(*member, scope_) != nullptr && !member->retired_at) continue;
      shrunk_.insert(member->pool);
      machine == nullptr ? retire_member(*member, context_) : move_member(*member, pool, context_);
    }
    if (machine == nullptr) return;
    const Node* node = node_of(*machine, scope_);
    if (node != nullptr) context_.unsettled().nodes.insert(node->meta.name);
    if (pool.empty()) return;
    const Membership membership = node != nullptr ? membership_of(*node, context_.view) : Membership{};
    set_machine_member(pool, *machine, membership.pool == pool && membership.id == name ? node : nullptr, context_);
  }

  void settle_node(const std::string& name) {
    const auto* node = scope_.find<Node>(name);
    const Membership membership = node != nullptr ? membership_of(*node, context_.view) : Membership{};
    for (const Member* member : copy_of(scope_.index().members_on(name))) {
      const bool is_its = member->pool == membership.pool && member->id() == membership.id;
      if (!member->node || is_its) continue;
      if (member->basis == Basis::list || member->retired_at) {
        update_member(*member, context_);
      } else if (member->basis == Basis::machine) {
        set_machine_member(member->pool, *machine_of(*member, scope_), nullptr, context_);
      } else {
        shrunk_.insert(member->pool);
        node == nullptr ? retire_member(*member, context_) : move_member(*member, membership.pool, context_);
      }
    }
    if (node == nullptr) return;
    for (const Member* member : copy_of(scope_.index().members_with(node->provider_id))) {
      if (member->basis == Basis::list) update_member(*member, context_);
    }
    if (membership.basis == Basis::machine)
      set_machine_member(membership.pool, *scope_.find<Machine>(membership.id), node, context_);
    if (membership.basis == Basis::node) set_node_member(membership.pool, membership.id, *node, context_);
  }

  RuleContext& context_;
  const Scope& scope_;
  std::set<PoolKey> shrunk_;
};

// Whether the controller has just said that all members are up to date, of which some were not known to be.
bool vouches_for_more_members(const Pool& before, const Pool& after, const Scope& cluster) {
  const auto* memory = cluster.find<PoolMemory>(after.key());
  const CurrentMembers& counts = cluster.index().counts_of(after.key());
  const bool had_vouched =
      before.reported.all_up_to_date && memory != nullptr && before.meta.changed_by >= memory->revised_by;
  return after.reported.all_up_to_date && !had_vouched && counts.current != counts.members;
}

void unsettle_machines(ClusterIndex::Matches<Machine> machines, RuleContext& context) {
  for (const Machine* machine : machines) context.unsettled().machines.insert(machine->meta.name);
}

}  // namespace

Membership membership_of(const Node& node, const ClusterView& view) {
  const Scope& cluster = view.scope;
  // Of two Nodes with one provider ID, the newer stands for the instance.
  const bool has_instance = cluster.node_with(node.provider_id) == &node;
  const Member* listing = has_instance ? listing_of(node.provider_id, cluster) : nullptr;
  if (listing != nullptr && !listing->retired_at) return {listing->pool, Basis::list, node.provider_id};
  if (const Machine* machine = machine_behind(node, cluster))
    return {pool_with_member(*machine, cluster), Basis::machine, machine->meta.name};
  // The list can lag behind the cloud by half an hour, but an instance that has left it is on its way out.
  if (has_instance && listing == nullptr) {
    if (PoolKey pool = managed_pool_with(managed_group_of(node), view); !pool.empty())
      return {std::move(pool), Basis::node, node.provider_id};
  }
  PoolKey pool = pool_by_labels(node, view.settings);
  // Some providers name a Node after its NodeClaim. Until their provider IDs show that, the two need a member each.
  const auto* namesake = cluster.find<Machine>(node.meta.name);
  const bool is_name_taken = namesake != nullptr && pool_with_member(*namesake, cluster) == pool;
  return {std::move(pool), Basis::node, is_name_taken ? "Node/" + node.meta.name : node.meta.name};
}

void unsettle(const Node* before, const Node* after, RuleContext& context) {
  const ClusterIndex& index = context.view.scope.index();
  const bool keeps_instance = before != nullptr && after != nullptr && before->provider_id == after->provider_id;
  NameSet& nodes = context.unsettled().nodes;
  for (const Node* node : {before, after}) {
    if (node == nullptr) continue;
    nodes.insert(node->meta.name);
    for (const Node* twin : index.nodes_with(node->provider_id)) nodes.insert(twin->meta.name);
    if (keeps_instance) continue;
    // A Machine goes by its Node's name only while no Node has its provider ID.
    for (const Machine* machine : index.machines_with(node->provider_id)) nodes.insert(machine->node);
  }
}

void unsettle(const Machine* before, const Machine* after, RuleContext& context) {
  for (const Machine* machine : {before, after}) {
    if (machine == nullptr) continue;
    if (machine->pool.kind() != machine_pool_kind) context.unsettled().machines.insert(machine->meta.name);
    if (machine->is_claim()) context.unsettled().nodes.insert(machine->meta.name);
    // A Machine can mark its Node to go first.
    if (machine->marked_for_deletion) context.unsettled().nodes.insert(machine->node);
  }
}

void unsettle(const MachineSet* before, const MachineSet* after, RuleContext& context) {
  const auto template_of = [](const MachineSet& set) {
    return std::tie(set.deployment, set.version, set.template_fields);
  };
  if (before != nullptr && after != nullptr && template_of(*before) == template_of(*after)) return;
  unsettle_machines(context.view.scope.index().machines_in_set((after != nullptr ? after : before)->meta.name),
                    context);
}

void unsettle(const Pool* before, const Pool* after, RuleContext& context) {
  const Scope& cluster = context.view.scope;
  const Pool& pool = after != nullptr ? *after : *before;
  const PoolKey key = pool.key();
  const bool is_modified = before != nullptr && after != nullptr;
  if (pool.kind == machine_pool_kind) {
    if (!is_modified || before->provider_ids != after->provider_ids) context.unsettled().lists.insert(key);
    const InfraPool* object = infrastructure_pool_of(pool, context.view.state);
    if (!is_modified || infrastructure_key(*before) != infrastructure_key(*after))
      unsettle_node_group(key, object != nullptr ? object->node_group : "", context);
  } else if (!is_modified) {
    unsettle_machines(cluster.index().machines_of(key), context);
    if (pool.kind == machine_set_kind) unsettle_machines(cluster.index().machines_in_set(pool.meta.name), context);
    for (const auto& [entry, set] : cluster.all<MachineSet>()) {
      if (PoolKey{deployment_kind, set.deployment} == key)
        unsettle_machines(cluster.index().machines_in_set(set.meta.name), context);
    }
  }
  const auto goal_of = [](const Pool& version) {
    return std::tie(version.meta.uid, version.version, version.template_fields);
  };
  if (is_modified && (goal_of(*before) != goal_of(*after) || vouches_for_more_members(*before, *after, cluster)))
    context.unsettled().pools.insert(key);
}

void unsettle_node_group(const PoolKey& pool, const std::string& group, RuleContext& context) {
  const Scope& cluster = context.view.scope;
  for (const auto& [key, member] : entries_under(cluster.all<Member>(), pool)) {
    if (member.node && member.basis == Basis::node) context.unsettled().nodes.insert(member.node->name);
  }
  if (group.empty()) return;
  for (const auto& [name, node] : cluster.all<Node>()) {
    if (managed_group_of(node) == group) context.unsettled().nodes.insert(name);
  }
}

void settle_members(World& world) {
  while (!world.unsettled.empty()) {
    const auto work = world.unsettled.extract(world.unsettled.begin());
    if (work.mapped().empty()) continue;
    apply_in_cluster(work.key(), world, [&](RuleContext& context) { Settler{context}.settle(work.mapped()); });
  }
}

}  // namespace poolbook
