#include "recorder/base_index.h"

#include "codec/changes.h"
#include "projections/node_refs.h"
#include "projections/placement.h"
#include "recorder/identity.h"
#include "store/index/evidence_index.h"
#include "store/index/history_index.h"
#include "store/index/object_index.h"
#include "store/log/base.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// As the history that is gone would have.
void index_pool_parts(Batch& batch, const ClusterId& cluster, const Scope& scope, Sequence seq) {
  const auto note = [&](const std::string& pool, HistoryType type, std::string kind, const std::string& name) {
    if (pool.empty() || name.empty()) return;
    const Subject subject{.kind = std::move(kind), .ns = cluster.ns, .name = name, .cluster = cluster.name};
    index_pool_topic(batch, {.type = type, .subject = subject, .pool = {cluster.ns, pool}}, seq);
  };
  for (const auto& [key, member] : scope.all<Member>()) {
    note(member.pool, HistoryType::instance_added, "Instance", member.provider_id);
    note(member.pool, HistoryType::node_joined, "Node", member.last_node.name);
  }
  for (const auto& [name, machine] : scope.all<Machine>())
    note(pool_of(machine, scope), HistoryType::machine_created, "Machine", name);
}

}  // namespace

void index_base(const ReadSnapshot& reading, Batch& batch) {
  if (reading.floor().seq == Sequence{}) return;
  const Base base = read_base(reading);
  const State state = state_of(base);
  put_base(batch, base);
  for (const auto& [name, scope] : state.scopes()) {
    for (const auto& [key, action] : scope.all<Action>()) index_derived(batch, action);
    for (const auto& [key, finding] : scope.all<Finding>()) index_derived(batch, finding);
    for (const auto& [key, operation] : scope.all<Operation>()) index_operation(batch, operation);
    for (const auto& [key, coverage] : scope.all<Coverage>()) index_coverage(batch, coverage, coverage.changed_by);
    index_pool_parts(batch, cluster_of_scope(name), scope, base.last.seq);
    scope.for_each([&, &home = name](const std::string& /*key*/, const auto& entry) {
      index_aliases(batch, home, entry, base.last.seq);
    });
  }
  LogReader log{reading};
  for (const auto& [seq, leaf] : base.events) {
    const Event event = log.event(seq);
    const Change change = decode_change(event);
    if (const auto* version = std::get_if<Version>(&change))
      index_version(batch, event.envelope, version->id, place(*version, state));
    index_evidence(batch, event.envelope, change);
    if (const std::optional<Identity> identity = identity_of(event, change)) index_identity(batch, *identity, seq);
  }
}

}  // namespace poolbook
