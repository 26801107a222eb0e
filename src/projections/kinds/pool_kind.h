#pragma once

#include "projections/engine/action_rule.h"

namespace poolbook {

// What is particular to one kind of pool, once codec/pools.cc has read its object and membership.cc has found its
// members. All other rules work on Pool facts and Member rows.
struct PoolKind {
  std::string_view member_noun;  // Such as `Machine`.
  // Whether its controller replaces the members after a change of the version or the template.
  bool rolls_out = true;
  // Judges a current member. `by_revision` is what the member's age says; see revisions.h.
  Freshness (*freshness_of)(const Member& member, Freshness by_revision, const Pool& pool, const Scope& cluster);
  // The actions that its controllers take, in the order in which their rules run.
  std::span<const ActionRule<PoolSituation>* const> (*action_rules)() = [] {
    return std::span<const ActionRule<PoolSituation>* const>{};
  };
};

// machine_pool/machine_pool.cc, machine_owners.cc and node_pools.cc define these.
extern const PoolKind machine_pool, machine_deployment, lone_machine_set, control_plane, node_pool, node_group;

[[nodiscard]] const PoolKind& kind_of(const Pool& pool);

// Such as `pool web` for a MachinePool, and `MachineDeployment web` for any other kind.
[[nodiscard]] std::string pool_in_words(const PoolKey& pool);

}  // namespace poolbook
