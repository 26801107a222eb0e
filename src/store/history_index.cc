#include "store/history_index.h"

#include <algorithm>

#include "store/entries.h"
#include "store/event_index.h"
#include "store/keys.h"
#include "store/state_index.h"

namespace poolbook {
namespace {

Key stream_key(const Stream& stream) {
  const auto of = static_cast<char>(stream.of);
  return Key{Section::history}.raw({&of, 1}).name(stream.name);
}

// The event that opened the oldest action still open after `seq`, or else the event after it.
Sequence first_opening_in_force(const StoreReading& reading, Sequence seq) {
  Sequence first = seq.next();
  for (const std::string& name : scope_names(reading, cluster_scope_prefix)) {
    State state;
    load_scope(reading, name, seq, state, only_tables<Action>());
    for (const auto& [key, action] : state.scope(name).all<Action>()) first = std::min(first, action.opened_by);
  }
  return first;
}

}  // namespace

void index_history(Batch& batch, const HistoryItem& item, Sequence known_at, std::uint64_t ordinal) {
  const std::string bytes = encode_history_item(item);
  const auto file_under = [&](const Stream& stream) {
    batch.put(Family::index, stream_key(stream).add(item.time).add(known_at).add(ordinal), bytes);
  };
  if (!item.pool.empty()) file_under({Stream::Of::pool, item.pool});
  if (!item.check.empty()) file_under({Stream::Of::check, item.check});
  if (!item.cluster.empty()) file_under({Stream::Of::cluster, item.cluster});
  if (item.type == "PoolDeleted") file_under({.of = Stream::Of::deleted_pools});
}

Page<HistoryItem> read_history(const StoreReading& reading, const Stream& stream, Window window,
                               const PageRequest& request) {
  Page<HistoryItem> page;
  Scan scan = reading.scan(Family::index, stream_key(stream));
  walk(scan, Key{}.add(window.from), Key{}.add(window.to), request,
       [&] { return page.add(request, scan.key(), decode_history_item(scan.value())); });
  return page;
}

std::string history_prefix(const Stream& stream) { return stream_key(stream).string(); }

void index_action(Batch& batch, const Action& action) {
  batch.put(Family::index, Key{Section::action}.add(action.opened_by), encode_entry(action));
}

Page<Action> read_actions(const StoreReading& reading, Window window, const PageRequest& request,
                          const std::function<bool(const Action&)>& wanted) {
  const Sequence first = first_opening_in_force(reading, last_event_before(reading, window.from));
  Page<Action> page;
  Scan scan = reading.scan(Family::index, Key{Section::action});
  walk(scan, Key{}.add(first), Key{}.add(last_event_before(reading, window.to).next()), request, [&] {
    auto action = std::get<Action>(decode_entry(scan.value()));
    const bool closed_before = action.closed_at && *action.closed_at < window.from;
    return closed_before || !wanted(action) || page.add(request, scan.key(), std::move(action));
  });
  return page;
}

void index_coverage(Batch& batch, const Coverage& coverage, Sequence seq) {
  batch.put(Family::index, Key{Section::coverage}.name(coverage.source).add(coverage.since).add(seq),
            encode_entry(coverage));
}

bool was_covered(const StoreReading& reading, std::string_view source, Timestamp time) {
  Scan scan = reading.scan(Family::index, Key{Section::coverage}.name(source));
  return scan.seek_back(Key{}.add(time).add(reading.head().seq)) &&
         std::get<Coverage>(decode_entry(scan.value())).covered;
}

std::vector<CoverageSpan> read_coverage_spans(const StoreReading& reading, Window window) {
  std::vector<CoverageSpan> spans;
  Scan scan = reading.scan(Family::index, Key{Section::coverage});
  for (bool found = scan.seek(""); found; found = scan.next()) {
    auto coverage = std::get<Coverage>(decode_entry(scan.value()));
    if (!spans.empty() && spans.back().coverage.source == coverage.source && !spans.back().until) {
      CoverageSpan& last = spans.back();
      if (last.coverage.covered == coverage.covered) {
        // A gap whose cause has changed is still one gap.
        if (!coverage.covered && last.coverage.reason != coverage.reason)
          last.coverage.reason += "; then " + coverage.reason;
        continue;
      }
      last.until = coverage.since;
      if (coverage.since <= window.from) spans.pop_back();
    }
    if (coverage.since < window.to) spans.push_back({std::move(coverage)});
  }
  return spans;
}

}  // namespace poolbook
