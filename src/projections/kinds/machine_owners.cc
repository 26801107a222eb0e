// The pools whose members are Cluster API's Machines: MachineDeployments, lone MachineSets and control planes.

#include "projections/kinds/pool_kind.h"

namespace poolbook {
namespace {

bool has_other_version(const Machine& machine, const Pool& pool) {
  return !machine.version.empty() && !pool.version.empty() && machine.version != pool.version;
}

// The controller's own verdict lags behind a change of the template, so only a later one overrules the member's age.
Freshness freshness_of_machine(const Member& member, Freshness by_revision, const Pool& pool, const Scope& cluster) {
  const Machine& machine = *machine_of(member, cluster);
  if (has_other_version(machine, pool) || machine.is_updating_in_place || machine.freshness == Freshness::outdated)
    return Freshness::outdated;
  const auto* memory = cluster.find<PoolMemory>(member.pool);
  const Condition* verdict = find_condition(machine.conditions, "UpToDate");
  const bool is_verdict_later = memory != nullptr && verdict != nullptr && verdict->since > memory->revised_at;
  return by_revision == Freshness::unknown || (is_verdict_later && machine.freshness == Freshness::current)
             ? machine.freshness
             : by_revision;
}

// A Machine is as new as its MachineSet, which also holds after a rollback and after an update in place.
Freshness freshness_in_deployment(const Member& member, Freshness by_revision, const Pool& pool, const Scope& cluster) {
  const Machine& machine = *machine_of(member, cluster);
  const auto* set = cluster.find<MachineSet>(PoolKey{machine_set_kind, machine.machine_set});
  if (set == nullptr || machine.is_updating_in_place) return freshness_of_machine(member, by_revision, pool, cluster);
  const auto* memory = cluster.find<PoolMemory>(member.pool);
  const bool is_too_old = memory != nullptr && memory->rolled_after > set->meta.created_at;
  const bool matches = set->version == pool.version && set->template_fields == pool.template_fields;
  return matches && !is_too_old ? Freshness::current : Freshness::outdated;
}

}  // namespace

const PoolKind machine_deployment{.member_noun = "Machine", .freshness_of = freshness_in_deployment};
const PoolKind lone_machine_set{.member_noun = "Machine", .rolls_out = false, .freshness_of = freshness_of_machine};
const PoolKind control_plane{.member_noun = "Machine", .freshness_of = freshness_of_machine};

}  // namespace poolbook
