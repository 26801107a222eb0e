#include "query/event_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "model/errors.h"
#include "model/limits.h"
#include "query/moment.h"
#include "store/index/event_index.h"
#include "store/index/evidence_index.h"
#include "store/index/merged_scan.h"
#include "store/index/postings.h"
#include "store/keys.h"

namespace poolbook {
namespace {

constexpr std::size_t max_page_bytes = 32 * mebibyte;

// Evidence is not placed in a pool when it comes, since it may come before the pool.
std::vector<std::string> evidence_prefixes(const ReadSnapshot& snapshot, const EventFilter& filter) {
  if (filter.pool.empty()) return {};
  const ClusterId cluster = cluster_after(snapshot, object_id_of(filter.pool), snapshot.head().seq);
  if (!filter.cluster.empty() && filter.cluster != cluster) return {};
  std::vector<std::string> prefixes;
  for (const auto& [topic, provider_id] : topics_of_pool(snapshot, filter.pool))
    prefixes.push_back(evidence_by_seq(topic));
  return prefixes;
}

}  // namespace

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

Stretch stretch_of(const ReadSnapshot& snapshot, const EventFilter& filter) {
  if (filter.after != Sequence{} && filter.window.from <= snapshot.floor().clock) snapshot.refuse_pruned(filter.after);
  return {std::max(filter.after, last_event_before(snapshot, filter.window.from)),
          std::min(filter.until, last_event_before(snapshot, filter.window.to))};
}

void for_each_event(const ReadSnapshot& snapshot, const EventFilter& filter, bool descending,
                    const std::function<bool(const Event&)>& visit) {
  const auto [after, last] = stretch_of(snapshot, filter);
  if (after >= last) return;

  LogReader log{snapshot};
  const auto offer = [&](Sequence seq) {
    Record record = log.record(seq);
    const bool is_wanted = (filter.types.empty() || filter.types.contains(record.envelope.type)) &&
                           filter.visible.includes(record.envelope.ns);
    return !is_wanted || visit(log.unpack(std::move(record)));
  };
  if (filter.pool.empty() && filter.cluster.empty()) {
    Sequence seq = descending ? log.preceding(last.next()) : log.following(after);
    while (after < seq && seq <= last && offer(seq)) seq = descending ? log.preceding(seq) : log.following(seq);
    return;
  }
  MergedScan evidence{snapshot,
                      evidence_prefixes(snapshot, filter),
                      Key{}.add(after.next()),
                      Key{}.add(last.next()),
                      {.descending = descending}};
  const std::set<Sequence> withheld =
      filter.pool.empty() ? std::set<Sequence>{} : evidence_withheld_from(snapshot, filter.pool);
  bool wants_more = true;
  const auto offer_evidence_until = [&](Sequence end) {
    for (; wants_more && !evidence.at_end(); evidence.advance()) {
      const Sequence seq = sequence_in(evidence.key());
      if (descending ? seq < end : seq > end) break;
      wants_more = withheld.contains(seq) || offer(seq);
    }
  };
  for_each_placed(snapshot, {.cluster = filter.cluster, .pool = filter.pool}, after, last, descending,
                  [&](Sequence seq) {
                    offer_evidence_until(seq);
                    return wants_more = wants_more && offer(seq);
                  });
  offer_evidence_until(descending ? after : last);
}

WindowCoverage coverage_of(const ReadSnapshot& snapshot, const EventFilter& filter) {
  const Timestamp resumed_at =
      filter.after > snapshot.floor().seq ? moment_after(snapshot, filter.after).time : Timestamp{};
  return WindowCoverageReader{snapshot, filter.window, resumed_at}.of_part(
      {.visible = filter.visible, .cluster = filter.cluster, .pool = filter.pool});
}

WindowPage<Event> list_events(const ReadSnapshot& snapshot, EventFilter filter, const PageRequest& request) {
  WindowPage<Event> page{{}, coverage_of(snapshot, filter)};
  if (request.start && request.descending) filter.until = sequence_in(*request.start);
  if (request.start && !request.descending)
    filter.after = std::max(filter.after, Sequence{number_in(*request.start) - 1});
  PageRequest room = request;
  std::size_t bytes = 0;
  for_each_event(snapshot, filter, request.descending, [&](const Event& event) {
    if (bytes > max_page_bytes) room.limit = page.items.size();
    bytes += event.data->size() + event.envelope.beside.size();
    return page.add(room, Key{}.add(event.envelope.seq), event);
  });
  return page;
}

Event read_event(const ReadSnapshot& snapshot, Sequence seq) {
  if (seq == Sequence{}) throw NotFoundError("there is no event 0: the log starts at 1");
  // The base keeps some of the events under the floor.
  return LogReader{snapshot}.event(seq <= snapshot.floor().seq ? seq : moment_after(snapshot, seq).seq);
}

}  // namespace poolbook
