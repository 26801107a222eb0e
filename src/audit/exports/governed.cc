#include "audit/exports/governed.h"

#include "store/index/merged_scan.h"
#include "store/keys.h"

namespace poolbook {
namespace {

Governed role_in_management(std::string_view group, std::string_view kind) {
  using enum Governed;
  if (group == "infrastructure.cluster.x-k8s.io" && kind.ends_with("Pool")) return infrastructure;
  if (group.ends_with(".cluster.x-k8s.io") && is_control_plane_kind(kind)) return control_plane;
  if (group != "cluster.x-k8s.io") return nothing;
  if (kind == machine_pool_kind) return machine_pool;
  if (kind == deployment_kind) return deployment;
  if (kind == machine_set_kind) return machine_set;
  if (kind == "Cluster") return cluster;
  if (kind == "MachineHealthCheck") return health_check;
  return kind == "Machine" ? member : nothing;
}

Governed role_in_workload(std::string_view group, std::string_view kind) {
  if (group == karpenter_group && kind == node_pool_kind) return Governed::node_pool;
  const bool is_member = group == karpenter_group ? kind == "NodeClaim" : group.empty() && kind == "Node";
  return is_member ? Governed::member : Governed::nothing;
}

bool may_match_namespace(const EventFilter& filter, std::string_view ns) {
  const auto may_hold = [&](const auto& wanted) { return wanted.empty() || wanted.ns == ns; };
  return filter.visible.includes(ns) && may_hold(filter.pool) && may_hold(filter.cluster);
}

bool may_match_cluster(const EventFilter& filter, const ClusterId& cluster) {
  return may_match_namespace(filter, cluster.ns) && (filter.cluster.empty() || filter.cluster == cluster) &&
         (filter.pool.cluster.empty() || filter.pool.cluster == cluster.name);
}

void add_objects_of_source(const ReadSnapshot& snapshot, const std::string& source, const EventFilter& filter,
                           RegisterRules rules, std::vector<std::string>& prefixes) {
  const PoolId& pool = filter.pool;
  for (const auto& [group, kind] : recorded_kinds(snapshot, source, {})) {
    const Governed role = governed_as({.source = source, .group = group, .kind = kind}, rules);
    const bool takes_all = pool.empty() || (role == Governed::infrastructure && pool.kind == machine_pool_kind);
    if (role == Governed::nothing || role == Governed::member || (!takes_all && kind != pool.kind)) continue;
    const Key of_kind = Key{}.raw(versions_prefix(source)).name(group).name(kind);
    for (const std::string& ns : names_under(snapshot, of_kind)) {
      if (source == management_source && !may_match_namespace(filter, ns)) continue;
      for (const std::string& name : takes_all ? names_under(snapshot, Key{of_kind}.name(ns)) : std::vector{pool.name})
        prefixes.push_back(Key{of_kind}.name(ns).name(name).string());
    }
  }
}

std::vector<std::string> governed_prefixes(const ReadSnapshot& snapshot, const EventFilter& filter,
                                           RegisterRules rules) {
  std::vector<std::string> prefixes;
  for (const std::string& source : recorded_sources(snapshot)) {
    if (source == management_source || may_match_cluster(filter, SourceId::from_text(source).cluster()))
      add_objects_of_source(snapshot, source, filter, rules, prefixes);
  }
  if (rules == RegisterRules::first_release) return prefixes;
  for (const std::string& cluster : names_under(snapshot, removals_prefix())) {
    if (may_match_cluster(filter, ClusterId::from_text(cluster)))
      prefixes.push_back(Key{}.raw(removals_prefix()).name(cluster).string());
  }
  return prefixes;
}

}  // namespace

Governed governed_as(const ObjectId& id, RegisterRules rules) {
  using enum Governed;
  const Governed role =
      id.source == management_source ? role_in_management(id.group, id.kind) : role_in_workload(id.group, id.kind);
  const bool is_as_old = role == machine_pool || role == infrastructure || role == deployment || role == control_plane;
  return rules != RegisterRules::first_release || is_as_old ? role : nothing;
}

void for_each_governed_version(const ReadSnapshot& snapshot, const EventFilter& filter, RegisterRules rules,
                               const std::function<bool(const VersionEntry&)>& visit) {
  const auto [after, last] = stretch_of(snapshot, filter);
  if (after >= last) return;
  const std::vector<std::string> prefixes = governed_prefixes(snapshot, filter, rules);
  for (MergedScan scan{snapshot, prefixes, Key{}.add(after.next()), Key{}.add(last.next()), {}}; !scan.at_end();
       scan.advance()) {
    const VersionEntry version{sequence_in(scan.key()), ClusterId::from_text(scan.value())};
    const bool may_match = filter.cluster.empty() || version.cluster.empty() || filter.cluster == version.cluster;
    if (may_match && !visit(version)) return;
  }
}

}  // namespace poolbook
