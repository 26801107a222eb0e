#include "http/state_lists.h"

namespace poolbook {

StateList::StateList(const Call& call)
    : call_(call),
      request_(call.page(state_cursor_bytes)),
      fleet_(call.snapshot, moment_of_page(call.snapshot, call.moment(), request_)) {}

void StateList::add(const Meta& meta, Listed item) {
  const Moment moment = fleet_.moment();
  Key key = state_cursor(moment).add(meta.created_at).raw(meta.ns + ' ' + meta.name + ' ');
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
      write_as_of(json, {fleet_.moment(), covered});
    });
  }
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const std::string& item : written) json.value(RawJson{item});
    });
    write_next(json, page.next);
    write_as_of(json, {fleet_.moment(), all_covered});
  });
}

}  // namespace poolbook
