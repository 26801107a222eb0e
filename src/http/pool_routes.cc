#include "http/infrastructure_json.h"
#include "http/pool_json.h"
#include "http/routes.h"
#include "http/state_lists.h"

namespace poolbook {
namespace {

constexpr std::size_t unpaged = SIZE_MAX;
constexpr std::size_t max_node_limit = 1000;

void write_member_node(JsonWriter& json, const std::string& provider_id, const MemberNode& node) {
  json.member("name", node.ref.name).member("uid", node.ref.uid).member("providerID", provider_id);
  json.member("ready", node.ready).member_or_null("version", node.version).member_or_null("zone", node.zone);
  json.member("cordoned", node.cordoned);
}

void write_pool(JsonWriter& json, const PoolState& pool, std::optional<Timestamp> deleted_at,
                const PageRequest& lists) {
  const Pool& facts = pool.facts;
  write_header(json, header_of(machine_pool_kind, facts.meta, pool.view()));
  json.object("labels", [&] {
    for (const auto& [key, value] : facts.labels) json.member(key, value);
  });
  write_pool_counts(json, pool);
  json.array("nodeRefs", [&] {
    for (const MemberRow& member : pool.lists.joined)
      json.object([&] { write_member_node(json, member.provider_id, *member.node); });
  });
  json.member("missingProviderIDs", pool.lists.missing_provider_ids);
  json.member_or_null("reason", pool.has_no_available_nodes() ? "NoAvailableNodes" : "");
  json.object("reported", [&] {
    json.member_or_null("phase", facts.reported.phase).member("readyReplicas", facts.reported.ready_replicas);
    json.member("nodeRefs", pool.lists.reported_nodes);
  });
  json.object("infrastructure", [&] { write_infrastructure(json, facts, pool.infrastructure()); });
  json.member("deletedAt", deleted_at);
  if (lists.limit == unpaged) return;
  write_next(json,
             pool.lists.next ? std::optional{state_cursor(pool.moment).string() + *pool.lists.next} : std::nullopt);
}

Response list_pools(const Call& call) {
  const Selector selector = Selector::parse(call.text("labelSelector").value_or(""));
  const PageRequest lists{.limit = call.number("nodeLimit").value_or(unpaged)};
  if (lists.limit != unpaged && lists.limit > max_node_limit)
    throw InputError("'nodeLimit' must be from 0 to " + std::to_string(max_node_limit));
  StateList list{call};
  const Sequence seq = list.fleet().moment().seq;
  const auto add = [&](const IndexedPool& pool, std::optional<Moment> deletion) {
    if (call.fleet_filter().includes(pool.cluster) && selector.matches(pool.facts.labels))
      list.add(pool.facts.meta, {pool.cluster, pool.facts.meta.name, deletion});
  };
  for (const IndexedPool& pool : PoolReader{call.snapshot, seq}.pools(call.text("namespace"))) add(pool, std::nullopt);
  if (call.flag("includeDeleted")) {
    for (const DeletedPool& pool : deleted_pools(call.snapshot, seq)) add(pool.last, pool.deletion);
  }
  return list.reply([&](JsonWriter& json, FleetAt& fleet, const Listed& item) {
    // A deleted pool is shown as it last was.
    const Moment moment = item.deleted ? just_before(*item.deleted) : fleet.moment();
    write_pool(json, read_pool(call.snapshot, moment, {item.cluster.ns, item.name}, lists).value(),
               item.deleted ? std::optional{item.deleted->time} : std::nullopt, lists);
    return true;
  });
}

Response get_pool(const Call& call) {
  PageRequest lists = call.inner_page(state_cursor_bytes);
  FleetAt fleet{call.snapshot, moment_of_page(call.snapshot, call.moment(), lists)};
  if (lists.start) lists.start->erase(0, state_cursor_bytes);
  const std::optional<PoolState> pool = read_pool(call.snapshot, fleet.moment(), call.pool(), lists);
  if (!pool) {
    (void)fleet.cluster_of(object_id_of(call.pool()));  // Throws a better error if the pool is malformed.
    throw fleet.not_found(object_id_of(call.pool()));
  }
  return json_reply([&](JsonWriter& json) {
    write_pool(json, *pool, std::nullopt, lists);
    write_as_of(json, as_of(fleet, pool->cluster));
  });
}

}  // namespace

Handlers pool_routes() { return {{"listPools", list_pools}, {"getPool", get_pool}}; }

}  // namespace poolbook
