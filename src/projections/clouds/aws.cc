// An AWSMachinePool against its Auto Scaling group.

#include "model/group_claims.h"
#include "projections/clouds/infrastructure.h"

namespace poolbook {
namespace {

using Cloud = Infrastructure::Cloud;

// Whether a listing of every group would have shown one in `source`, or, if `exact` is false, in some part of it.
Cloud listing_of(std::string_view source, bool exact, const State& state) {
  Cloud best = Cloud::unknown;
  for (const auto& [listed, coverage] : state.scope(fleet_scope).all<Coverage>()) {
    if (!source_includes(listed, source) && (exact || !source_includes(source, listed))) continue;
    if (coverage.covered) return Cloud::known;
    best = Cloud::in_gap;
  }
  return best;
}

// By name: the ARN in the spec stays old for a while after a group is made again.
void find_group(const InfraPool& object, const State& state, Infrastructure& infrastructure) {
  std::vector<const CloudGroup*> groups;
  bool is_withheld = false;
  for (const auto& [key, group] : entries_under(state.scope(cloud_scope).all<CloudGroup>(), object.meta.name)) {
    const bool is_there =
        source_includes(object.group_source, group.source) || source_includes(group.source, object.group_source);
    if (!is_there || group.meta.name != object.meta.name) continue;
    if (is_anothers_group(object.meta.ns, group.meta.name, group.source, state)) {
      is_withheld = true;
    } else {
      groups.push_back(&group);
    }
  }
  if (groups.empty() && is_withheld) return;
  if (groups.empty()) {
    infrastructure.cloud = listing_of(object.group_source, false, state);
  } else if (groups.size() == 1 && listing_of(groups[0]->source, true, state) == Cloud::in_gap) {
    infrastructure.cloud = Cloud::in_gap;
  } else if (groups.size() == 1) {
    infrastructure.cloud = Cloud::known;
    infrastructure.group = groups[0];
  }
}

// The provider adopts the group's distribution when the spec has none.
bool is_mix_met(const std::optional<InstanceMix>& want, const std::optional<InstanceMix>& have) {
  if (!want || !have) return want.has_value() == have.has_value();
  return want->instance_types == have->instance_types &&
         (!want->distribution || want->distribution == have->distribution);
}

std::vector<std::string_view> drift_of(const Pool& pool, const GroupShape& want, const CloudGroup& group) {
  const GroupShape& have = group.shape;
  std::vector<std::string_view> fields;
  if (!pool.replicas_managed_externally && pool.replicas != group.desired_size) fields.emplace_back("desiredCapacity");
  if (want.min_size && want.min_size != have.min_size) fields.emplace_back("minSize");
  if (want.max_size && want.max_size != have.max_size) fields.emplace_back("maxSize");
  if (want.capacity_rebalance != have.capacity_rebalance) fields.emplace_back("capacityRebalance");
  if (!is_mix_met(want.mix, have.mix)) fields.emplace_back("mixedInstancesPolicy");
  if (!want.subnets.empty() && want.subnets != have.subnets) fields.emplace_back("subnets");
  return fields;
}

void compare_with_aws(const Pool& pool, const ClusterView& view, Infrastructure& infrastructure) {
  infrastructure.cloud = Cloud::unknown;
  if (infrastructure.object == nullptr) return;
  find_group(*infrastructure.object, view.state, infrastructure);
  if (!infrastructure.is_known()) return;

  const CloudGroup* group = infrastructure.group;
  if (infrastructure.gate == gate::deleting && group == nullptr) infrastructure.gate = gate::no_group;
  if (infrastructure.gate == gate::deleting && group->being_deleted) infrastructure.gate = gate::deletion_in_progress;
  if (infrastructure.object->meta.deleting_since) return;
  infrastructure.drift =
      group != nullptr ? drift_of(pool, infrastructure.object->shape, *group) : std::vector<std::string_view>{"exists"};
}

}  // namespace

const CloudProvider aws_provider{"AWSMachinePool", "awsmachinepool.infrastructure.cluster.x-k8s.io", compare_with_aws};

}  // namespace poolbook
