#include "query/object_list.h"

namespace poolbook {

ObjectHeader header_of(std::string_view kind, const Meta& meta, const ClusterView& view) {
  return {std::string{kind}, meta, view.name, view.is_paused(meta)};
}

AsOf as_of(const FleetAt& fleet, const ClusterId& cluster) {
  return {fleet.moment(), fleet.covers(SourceId::management()) && fleet.covers(cluster)};
}

Key state_cursor(Moment moment) { return Key{}.add(moment.seq).add(moment.time); }

Moment moment_of_page(const ReadSnapshot& snapshot, Moment asked, const PageRequest& page) {
  if (!page.start) return asked;
  return {moment_after(snapshot, sequence_in(*page.start)).seq, time_in(page.start->substr(number_bytes))};
}

void ObjectList::add(const ClusterId& cluster, const Meta& meta) {
  Key key = state_cursor(fleet_.moment()).add(meta.created_at).raw(meta.ns + ' ' + meta.name + ' ');
  objects_.try_emplace(key.add(fleet_.moment().seq).string(), cluster, meta.name);
}

}  // namespace poolbook
