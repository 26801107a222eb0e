#include <map>

#include "codec/records.h"
#include "http/routes.h"
#include "http/window_json.h"
#include "projections/operations/follow.h"
#include "query/attribution.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

// Memory holds no progress for those that run. Goes cluster by cluster, so that each is loaded once.
void bring_up_to_date(std::vector<Operation>& operations, const ReadSnapshot& reading) {
  std::multimap<ClusterId, Operation*> running;
  for (Operation& operation : operations) {
    if (!operation.closed_at) running.emplace(operation.pool.cluster_id(), &operation);
  }
  FleetAt fleet{reading, {reading.head().seq, reading.head().clock}};
  for (const auto& [cluster, operation] : running) {
    const ClusterView view = fleet.cluster(cluster);
    operation->progress = progress_of(*operation, *view.scope.find<Pool>(operation->pool.name), view);
    if (reading.is_blind_to(SourceId::management()) || reading.is_blind_to(cluster)) operation->covered = false;
  }
}

void write_progress(JsonWriter& json, const Progress& progress) {
  json.member("nodesAdded", progress.nodes_added).member("nodesRemoved", progress.nodes_removed);
  json.array("stragglers", [&] {
    for (const Straggler& each : progress.stragglers) {
      json.object([&] {
        json.member("providerID", each.provider_id).member_or_null("node", each.node);
        json.member_or_null("version", each.version).member("reason", name_of(each.reason));
      });
    }
  });
  json.member("missing", progress.missing);
}

void write_operation(JsonWriter& json, const Operation& operation, Timestamp clock) {
  const Subject& pool = operation.pool;
  json.member("type", name_of(operation.type)).member("pool", pool.pool_id()).member("subject", pool);
  json.member("old", operation.old_value).member("new", operation.new_value).member("state", name_of(operation.state));
  json.member("seq", operation.opened_by).member("startedAt", operation.opened_at);
  if (operation.found_after) json.member("foundAfter", operation.found_after);
  json.member("endedAt", operation.closed_at);
  json.member("durationSeconds", operation.closed_at.value_or(clock) - operation.opened_at);
  json.member("covered", operation.covered).member("lowestReady", operation.lowest_ready);
  write_progress(json, operation.progress);
}

Response list_operations(const Call& call) {
  const std::optional<std::string> type = call.one_of("type", {"scale", "upgrade"});
  const std::optional<std::string> state = call.one_of("state", {"running", "converged", "superseded", "abandoned"});
  const auto pool = call.id<PoolId>("pool");
  Page<Operation> page =
      read_derived<Operation>(call.reading, call.window(), call.page(), [&](const Operation& operation) {
        const Subject& subject = operation.pool;
        return (pool.empty() || subject.pool_id() == pool) && call.wants_cluster(subject.cluster_id()) &&
               (!type || name_of(operation.type) == *type) && (!state || name_of(operation.state) == *state);
      });
  bring_up_to_date(page.items, call.reading);
  const bool is_of_present = state == "running" && !call.text("from") && !call.text("to");
  const WindowCoverage coverage = chosen_coverage(call, is_of_present ? present_window(call) : call.window());
  Attribution attribution{call.reading};
  return window_list_reply(page, coverage, [&](JsonWriter& json, const Operation& operation) {
    write_operation(json, operation, call.reading.head().clock);
    json.member("actor", attribution.actor_of(change_behind(operation)));
  });
}

}  // namespace

Handlers operation_routes() { return {{"listOperations", list_operations}}; }

}  // namespace poolbook
