#include "http/state_lists.h"

#include "store/keys.h"

namespace poolbook {

std::string moment_cursor(Moment moment) { return Key{}.add(moment.seq).add(moment.time).string(); }

Moment moment_of(const Call& call, const PageRequest& request) {
  const Moment asked = call.moment();
  if (!request.start) return asked;
  return {moment_after(call.reading, sequence_in(*request.start)).seq, time_in(request.start->substr(number_bytes))};
}

void write_moment(JsonWriter& json, Moment moment, bool covered) {
  json.member("at", moment.time).member("seq", moment.seq).member("covered", covered);
}

StateList::StateList(const Call& call)
    : call_(call), request_(call.page(moment_cursor_bytes)), fleet_(call.reading, moment_of(call, request_)) {}

void StateList::add(const Meta& meta, Listed item) {
  const Moment moment = fleet_.moment();
  Key key = Key{}.raw(moment_cursor(moment)).add(meta.created_at).raw(meta.ns + ' ' + meta.name + ' ');
  items_.emplace(key.add(item.deleted.value_or(moment).seq).string(), std::move(item));
}

Response StateList::reply(const WriteItem& write_item) {
  const Page<Listed> page = page_of(std::move(items_), request_);
  // Written cluster by cluster, so that each is loaded once.
  std::multimap<ClusterId, std::size_t> by_cluster;
  for (std::size_t i = 0; i < page.items.size(); ++i) by_cluster.emplace(page.items[i].cluster, i);
  std::vector<std::string> written(page.items.size());
  const bool management_covered = fleet_.covers(SourceId::management());
  bool all_covered = management_covered;
  for (const auto& [cluster, index] : by_cluster) {
    const Listed& item = page.items[index];
    const bool covered = management_covered && (item.deleted || fleet_.covers(cluster));
    all_covered = all_covered && covered;
    written[index] = json_object([&](JsonWriter& json) {
      write_item(json, fleet_, item);
      write_moment(json, fleet_.moment(), covered);
    });
  }
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const std::string& item : written) json.value(RawJson{item});
    });
    write_next(json, page.next);
    write_moment(json, fleet_.moment(), all_covered);
  });
}

Response state_reply(const Call& call, std::string_view kind, const WriteItem& write_item) {
  FleetAt fleet{call.reading, call.moment()};
  const ObjectId id = cluster_api_id(kind, call.name());
  const Listed item{.cluster = kind == "Cluster" ? call.cluster() : fleet.cluster_of(id), .name = call.name().name};
  return json_reply([&](JsonWriter& json) {
    if (!write_item(json, fleet, item)) throw fleet.not_found(id);
    write_moment(json, fleet.moment(), fleet.covers(SourceId::management()) && fleet.covers(item.cluster));
  });
}

void write_node(JsonWriter& json, const Node& node) {
  json.member("name", node.meta.name).member("uid", node.meta.uid).member("providerID", node.provider_id);
  json.member("ready", node.ready).member_or_null("version", node.version).member_or_null("zone", node.zone);
  json.member("cordoned", node.cordoned);
}

void write_identity(JsonWriter& json, std::string_view kind, const Meta& meta, const ClusterView& view) {
  json.member("kind", kind).member("namespace", meta.ns).member("name", meta.name).member("uid", meta.uid);
  json.member("cluster", view.name.name)
      .member("createdAt", meta.created_at == Timestamp{} ? std::nullopt : std::optional{meta.created_at});
  json.member("deletingSince", meta.deleting_since).member("paused", view.is_paused(meta));
}

}  // namespace poolbook
