#include "projections/engine/edits.h"

#include <algorithm>

#include "projections/engine/finding_rule.h"

namespace poolbook {
namespace {

// Removing the last finalizer of an object that is being deleted removes the object.
template <class T>
bool lost_a_finalizer(const T& before, const T* after) {
  return after == nullptr ? before.meta.deleting_since && !before.meta.finalizers.empty()
                          : after->meta.finalizers.size() < before.meta.finalizers.size();
}

void note_edit(const PoolKey& pool, const auto& object, std::string_view what, RuleContext& context) {
  const PoolEdit edit{resource_name_of(object.kind) + '/' + object.meta.name, what};
  notify_rules({pool, &edit}, context);
}

bool is_write_to_a_pool(const AuditEntry& entry) {
  const std::string& resource = entry.target.resource;
  const bool is_of_pool = resource.ends_with("pools") || resource.ends_with("controlplanes") ||
                          resource == "machinedeployments" || resource == "machinesets";
  return entry.succeeded && !entry.dry_run && entry.target.source == management_source && is_of_pool &&
         entry.subresource != "status" && (entry.verb == "update" || entry.verb == "patch");
}

}  // namespace

void note_edits(const Pool& before, const Pool* after, RuleContext& context) {
  const auto note_if = [&](bool changed, std::string_view what) {
    if (changed) note_edit(before.key(), before, what, context);
  };
  note_if(lost_a_finalizer(before, after), "the finalizers");
  if (after == nullptr) return;
  note_if(before.replicas != after->replicas, "the replicas");
  note_if(before.version != after->version, "the version");
  const bool is_same_spec = before.generation && before.generation == after->generation;
  note_if(!is_same_spec && before.template_fields != after->template_fields, "the template");
}

void note_edits(const PoolKey& pool, const InfraPool& before, const InfraPool* after, RuleContext& context) {
  // The digest also changes when the same secret is redacted in another way.
  if (after != nullptr && before.spec_digest != after->spec_digest &&
      (!before.generation || before.generation != after->generation))
    note_edit(pool, before, "the infrastructure spec", context);
  if (lost_a_finalizer(before, after)) note_edit(pool, before, "the infrastructure finalizers", context);
}

void note_write(const AuditEntry& entry, World& world) {
  if (!is_write_to_a_pool(entry)) return;
  const AuditTarget& target = entry.target;
  std::vector<ReconcileKey> pools = pools_where(world.state, target.ns, [&](const Pool& pool) {
    return (pool.meta.name == target.name && resource_name_of(pool.kind) == target.resource) ||
           (pool.infrastructure_name == target.name && resource_name_of(pool.infrastructure_kind) == target.resource);
  });
  // The write may have been the end of the pool, and then nothing tells which cluster it was of.
  for (const std::string_view kind : {machine_pool_kind, deployment_kind}) {
    if (!pools.empty() || resource_name_of(kind) != target.resource) continue;
    for (const auto& [name, cluster] : world.state.scopes_starting(cluster_scopes_of(target.ns)))
      pools.push_back({name, ReconcileKey::Kind::pool, PoolKey{kind, target.name}.text()});
  }
  for (const ReconcileKey& key : pools)
    apply_in_cluster(key.scope, world,
                     [&](RuleContext& context) { notify_rules({PoolKey::from_text(key.name), &entry}, context); });
}

}  // namespace poolbook
