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

template <class T>
constexpr Section section_of = std::is_same_v<T, Action> ? Section::action : Section::finding;
template <>
constexpr Section section_of<Operation> = Section::operation;

// The event that opened the oldest one still open after `seq`, or else the event after it.
template <class T>
Sequence first_opening_in_force(const StoreReading& reading, Sequence seq) {
  Sequence first = seq.next();
  std::vector<std::string> scopes = scope_names(reading, cluster_scope_prefix);
  scopes.emplace_back(fleet_scope);
  for (const std::string& name : scopes) {
    State state;
    load_scope(reading, name, seq, state, only_tables<T>());
    for (const auto& [key, item] : state.scope(name).template all<T>()) first = std::min(first, item.opened_by);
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
  window = reading.unpruned(window);
  Page<HistoryItem> page;
  Scan scan = reading.scan(Family::index, stream_key(stream));
  walk(scan, Key{}.add(window.from), Key{}.add(window.to), request,
       [&] { return page.add(request, scan.key(), decode_history_item(scan.value())); });
  return page;
}

std::string history_prefix(const Stream& stream) { return stream_key(stream).string(); }

template <class T>
void index_derived(Batch& batch, const T& item) {
  batch.put(Family::index, Key{section_of<T>}.add(item.opened_by), encode_entry(item));
}

template <class T>
Page<T> read_derived(const StoreReading& reading, Window window, const PageRequest& request,
                     const std::function<bool(const T&)>& wanted) {
  window = reading.unpruned(window);
  const Sequence first = first_opening_in_force<T>(reading, last_event_before(reading, window.from));
  Page<T> page;
  Scan scan = reading.scan(Family::index, Key{section_of<T>});
  walk(scan, Key{}.add(first), Key{}.add(last_event_before(reading, window.to).next()), request, [&] {
    T item = std::get<T>(decode_entry(scan.value()));
    const bool closed_before = item.closed_at && *item.closed_at < window.from;
    return closed_before || !wanted(item) || page.add(request, scan.key(), std::move(item));
  });
  return page;
}

void index_operation(Batch& batch, const Operation& operation) {
  // One version can open both a scale and an upgrade.
  batch.put(Family::index, Key{Section::operation}.add(operation.opened_by).raw(name_of(operation.type)),
            encode_entry(operation));
}

template Page<Operation> read_derived(const StoreReading&, Window, const PageRequest&,
                                      const std::function<bool(const Operation&)>&);
template void index_derived(Batch&, const Action&);
template void index_derived(Batch&, const Finding&);
template Page<Action> read_derived(const StoreReading&, Window, const PageRequest&,
                                   const std::function<bool(const Action&)>&);
template Page<Finding> read_derived(const StoreReading&, Window, const PageRequest&,
                                    const std::function<bool(const Finding&)>&);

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
  window = reading.unpruned(window);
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
