#include "service/event_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "model/errors.h"
#include "store/event_index.h"
#include "store/postings.h"

namespace poolbook {

std::set<EventType> parse_event_types(std::string_view list) {
  std::set<EventType> types;
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view name{part.begin(), part.end()};
    const std::string_view family = name.substr(0, name.ends_with(".*") ? name.size() - 2 : name.size());
    bool matched = false;
    for (const EventType type : all_event_types()) {
      if (name_of(type) != name && name_of(type).substr(0, name_of(type).find('.')) != family) continue;
      types.insert(type);
      matched = true;
    }
    if (!matched) throw InputError(fmt::format("'{}' is not a type of event, such as object.added or action.*", name));
  }
  return types;
}

void for_each_event(const StoreReading& reading, const EventFilter& filter, bool descending,
                    const std::function<bool(const Event&)>& visit) {
  const Sequence after = std::max(filter.after, last_event_before(reading, filter.window.from));
  const Sequence last = std::min(filter.until, last_event_before(reading, filter.window.to));
  if (after >= last) return;

  LogReader log{reading};
  const auto offer = [&](Sequence seq) {
    Record record = log.record(seq);
    return (!filter.types.empty() && !filter.types.contains(record.envelope.type)) ||
           visit(log.unpack(std::move(record)));
  };
  if (filter.pool.empty() && filter.cluster.empty()) {
    for (std::uint64_t done = 0; done < last.value - after.value; ++done) {
      if (!offer({descending ? last.value - done : after.value + 1 + done})) return;
    }
    return;
  }
  for_each_placed(reading, {.cluster = filter.cluster, .pool = filter.pool}, after, last, descending, offer);
}

}  // namespace poolbook
