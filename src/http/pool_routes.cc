#include "http/infrastructure_json.h"
#include "http/pool_json.h"
#include "http/routes.h"
#include "http/state_lists.h"
#include "projections/node_refs.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

void write_reported(JsonWriter& json, const Reported& reported) {
  json.member_or_null("phase", reported.phase).member("readyReplicas", reported.ready_replicas);
  json.array("nodeRefs", [&] {
    for (const NodeRef& ref : reported.node_refs) json.value(ref.name);
  });
}

void write_pool(JsonWriter& json, const Pool& pool, const ClusterView& view) {
  const PoolNodes nodes = resolve_nodes(pool, view);
  write_identity(json, machine_pool_kind, pool.meta, view);
  json.object("labels", [&] {
    for (const auto& [key, value] : pool.labels) json.member(key, value);
  });
  write_pool_counts(json, pool, nodes);
  json.array("nodeRefs", [&] {
    for (const Node* node : nodes.nodes) json.object([&] { write_node(json, *node); });
  });
  json.member("missingProviderIDs", nodes.missing_provider_ids);
  json.member_or_null("reason", nodes.no_available_nodes() ? "NoAvailableNodes" : "");
  json.object("reported", [&] { write_reported(json, pool.reported); });
  json.object("infrastructure", [&] { write_infrastructure(json, pool, assess_infrastructure(pool, view)); });
}

// A deleted pool is shown as it last was.
Moment just_before(Moment deletion) { return {Sequence{deletion.seq.value - 1}, deletion.time}; }

bool write_listed_pool(JsonWriter& json, FleetAt& fleet, const Listed& item) {
  std::optional<FleetAt> earlier;
  if (item.deleted) earlier.emplace(fleet.reading(), just_before(*item.deleted));
  FleetAt& then = earlier ? *earlier : fleet;
  const ClusterView view = then.around_pool(item.cluster, item.name);
  const auto* pool = view.scope.find<Pool>(item.name);
  if (pool == nullptr) return false;
  write_pool(json, *pool, view);
  json.member("deletedAt", item.deleted ? std::optional{item.deleted->time} : std::nullopt);
  return true;
}

void add_deleted_pools(const Call& call, const Selector& selector, StateList& list) {
  const Page<HistoryItem> deletions = read_history(call.reading, DeletedPools{}, {}, {.limit = SIZE_MAX});
  for (const HistoryItem& deletion : deletions.items) {
    const Subject& subject = deletion.subject;
    if (deletion.seq > list.fleet().moment().seq || !call.wants_cluster(subject.cluster_id())) {
      continue;
    }
    const Listed item{
        .cluster = subject.cluster_id(), .name = subject.name, .deleted = Moment{deletion.seq, deletion.time}};
    FleetAt earlier{call.reading, just_before(*item.deleted)};
    const auto* pool = earlier.cluster(item.cluster, only_tables<Pool>()).scope.find<Pool>(item.name);
    if (pool != nullptr && selector.matches(pool->labels)) list.add(pool->meta, item);
  }
}

Response list_pools(const Call& call) {
  const Selector selector = Selector::parse(call.text("labelSelector").value_or(""));
  StateList list{call};
  list.add_all<Pool>([&](const Pool& pool) { return selector.matches(pool.labels); });
  if (call.flag("includeDeleted")) add_deleted_pools(call, selector, list);
  return list.reply(write_listed_pool);
}

Response get_pool(const Call& call) { return state_reply(call, machine_pool_kind, write_listed_pool); }

}  // namespace

Handlers pool_routes() { return {{"listPools", list_pools}, {"getPool", get_pool}}; }

}  // namespace poolbook
