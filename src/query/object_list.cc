#include "query/object_list.h"

namespace poolbook {

ObjectHeader header_of(std::string_view kind, const Meta& meta, const ClusterView& view) {
  return {std::string{kind}, meta, view.name, view.is_paused(meta)};
}

Key state_cursor(Moment moment) { return Key{}.add(moment.seq).add(moment.time); }

Moment moment_of_page(const ReadSnapshot& snapshot, Moment asked, const PageRequest& page) {
  if (!page.start) return asked;
  check_log_reaches(snapshot, sequence_in(*page.start));
  return {sequence_in(*page.start), time_in(page.start->substr(number_bytes))};
}

void ObjectList::add(const ClusterId& cluster, const Meta& meta, const std::string& kind,
                     std::optional<Moment> deletion) {
  Key key = state_cursor(fleet_.moment())
                .add(meta.created_at)
                .raw(meta.ns + ' ' + meta.name + ' ')
                .name(kind)
                .name(cluster.name);
  objects_.try_emplace(key.add(deletion.value_or(fleet_.moment()).seq).string(),
                       ListedObject{cluster, meta.name, kind, deletion});
}

}  // namespace poolbook
