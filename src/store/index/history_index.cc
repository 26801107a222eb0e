#include "store/index/history_index.h"

#include <algorithm>
#include <set>

#include "store/entries.h"
#include "store/index/event_index.h"
#include "store/index/silences.h"
#include "store/index/state_index.h"
#include "store/index/timeline_index.h"
#include "store/keys.h"

namespace poolbook {
namespace {

Key stream_key(const Stream& stream) {
  if (const auto* pool = std::get_if<PoolId>(&stream)) return Key{Section::history}.raw("p").name(pool->text());
  if (const auto* check = std::get_if<QualifiedName>(&stream))
    return Key{Section::history}.raw("h").name(check->text());
  if (const auto* cluster = std::get_if<ClusterId>(&stream))
    return Key{Section::history}.raw("c").name(cluster->text());
  return Key{Section::history}.raw("d").name("");
}

template <class T>
constexpr Section section_of = std::is_same_v<T, Action> ? Section::action : Section::finding;
template <>
constexpr Section section_of<Operation> = Section::operation;

// The events that opened those still open after `seq`.
template <class T>
std::set<Sequence> openings_in_force(const ReadSnapshot& snapshot, Sequence seq) {
  std::set<Sequence> openings;
  std::vector<std::string> scopes = scope_names(snapshot, cluster_scope_prefix);
  scopes.emplace_back(fleet_scope);
  for (const std::string& name : scopes) {
    State state;
    load_scope(snapshot, name, seq, state, only_tables<T>());
    for (const auto& [key, item] : state.scope(name).template all<T>()) openings.insert(item.opened_by);
  }
  return openings;
}

// Cuts the long silences out of the spans that timed lines cover.
std::vector<CoverageSpan> with_silences(const ReadSnapshot& snapshot, Window window, std::vector<CoverageSpan> spans) {
  const auto is_by_lines = [](const CoverageSpan& span) {
    return span.coverage.covered && span.coverage.via == Coverage::Via::timed_lines;
  };
  if (std::ranges::none_of(spans, is_by_lines)) return spans;
  std::vector<CoverageSpan> cut;
  for (CoverageSpan& span : spans) {
    const Timestamp end = span.until.value_or(Timestamp::max());
    const Window asked{std::max(window.from, span.coverage.since), std::min(window.to, end)};
    bool ends_silent = false;
    if (is_by_lines(span)) {
      for (const Window silence : long_silences(snapshot, asked, span.coverage.source)) {
        if (silence.from < span.coverage.since) continue;
        ends_silent = silence.to >= end;
        cut.push_back({span.coverage, silence.from});
        cut.push_back({span.coverage, ends_silent ? span.until : silence.to});
        Coverage& gap = cut.back().coverage;
        gap.covered = false;
        gap.since = silence.from;
        gap.reason = silence_reason;
        span.coverage.since = silence.to;
      }
    }
    if (!ends_silent) cut.push_back(std::move(span));
  }
  std::erase_if(cut, [&](const CoverageSpan& span) {
    return span.coverage.since >= window.to || (span.until && *span.until <= window.from);
  });
  return cut;
}

// Ends the spans of each source that the snapshot is blind to with a gap, in place of whatever the log says from then
// on.
std::vector<CoverageSpan> with_blindness(const ReadSnapshot& snapshot, Window window, std::vector<CoverageSpan> spans) {
  if (!snapshot.blindness || snapshot.blindness->since >= window.to) return spans;
  const Blindness& blindness = *snapshot.blindness;
  std::vector<CoverageSpan> laid;
  for (auto span = spans.begin(); span != spans.end(); ++span) {
    Coverage gap = span->coverage;
    const bool is_blind = blindness.includes(gap.source);
    if (!is_blind || gap.since < blindness.since || (gap.since == blindness.since && !gap.covered))
      laid.push_back(*span);
    if (!is_blind || (span + 1 != spans.end() && (span + 1)->coverage.source == gap.source)) continue;
    if (!laid.empty() && laid.back().coverage.source == gap.source) {
      CoverageSpan& last = laid.back();
      if (!last.coverage.covered) {
        last.until.reset();
        last.coverage.reason += "; then " + blindness.reason;
        continue;
      }
      last.until = blindness.since;
      if (blindness.since <= window.from) laid.pop_back();
    }
    gap.covered = false;
    gap.since = blindness.since;
    gap.reason = blindness.reason;
    laid.push_back({std::move(gap)});
  }
  return laid;
}

}  // namespace

void index_history(Batch& batch, const HistoryItem& item, Sequence known_at, std::uint64_t ordinal) {
  const std::string bytes = encode_history_item(item);
  const auto file_under = [&](const Stream& stream) {
    batch.put(Family::index, stream_key(stream).add(item.time).add(known_at).add(ordinal), bytes);
  };
  if (!item.pool.empty()) file_under(item.pool);
  if (!item.check.empty()) file_under(item.check);
  if (!item.cluster.empty()) file_under(item.cluster);
  if (item.type == HistoryType::pool_deleted) file_under(DeletedPools{});
  index_timeline_item(batch, item, known_at, ordinal);
}

Page<HistoryItem> read_history(const ReadSnapshot& snapshot, const Stream& stream, Window window,
                               const PageRequest& request, const HistoryTypes& types) {
  window = snapshot.unpruned(window);
  Page<HistoryItem> page;
  Scan scan = snapshot.scan(Family::index, stream_key(stream));
  walk(scan, Key{}.add(window.from), Key{}.add(window.to), request, [&] {
    HistoryItem item = decode_history_item(scan.value());
    return (!types.empty() && !types.contains(item.type)) || page.add(request, scan.key(), std::move(item));
  });
  return page;
}

std::string history_prefix(const Stream& stream) { return stream_key(stream).string(); }

template <class T>
void index_derived(Batch& batch, const T& item) {
  batch.put(Family::index, Key{section_of<T>}.add(item.opened_by), encode_entry(item));
  batch.put(Family::index, Key{Section::derived_id}.name(item.id).add(item.opened_by));
  index_mark(batch, item.pool, mark_of(item));
}

template <class T>
std::vector<T> find_derived(const ReadSnapshot& snapshot, std::string_view id) {
  std::vector<T> items;
  Scan openings = snapshot.scan(Family::index, Key{Section::derived_id}.name(id));
  for (bool found = openings.seek(""); found; found = openings.next()) {
    const auto bytes = snapshot.get(Family::index, Key{section_of<T>}.raw(openings.key()));
    if (bytes) items.push_back(std::get<T>(decode_entry(*bytes)));
  }
  return items;
}

template <class T>
Page<T> read_derived(const ReadSnapshot& snapshot, Window window, const PageRequest& request,
                     const std::function<bool(const T&)>& wanted) {
  window = snapshot.unpruned(window);
  const Sequence before = last_event_before(snapshot, window.from);
  // The stretches of the index to read: one for each event that opened something older, and the window itself.
  std::vector<std::pair<Sequence, Sequence>> stretches;
  for (const Sequence opening : openings_in_force<T>(snapshot, before)) stretches.emplace_back(opening, opening);
  stretches.emplace_back(before.next(), last_event_before(snapshot, window.to));
  if (request.descending) std::ranges::reverse(stretches);

  Page<T> page;
  Scan scan = snapshot.scan(Family::index, Key{section_of<T>});
  for (const auto& [first, last] : stretches) {
    walk(scan, Key{}.add(first), Key{}.add(last.next()), request, [&] {
      T item = std::get<T>(decode_entry(scan.value()));
      const bool closed_before = item.closed_at && *item.closed_at < window.from;
      return closed_before || !wanted(item) || page.add(request, scan.key(), std::move(item));
    });
    if (page.next) break;
  }
  return page;
}

void index_operation(Batch& batch, const Operation& operation) {
  // One version can open both a scale and an upgrade.
  batch.put(Family::index, Key{Section::operation}.add(operation.opened_by).raw(name_of(operation.type)),
            encode_entry(operation));
  index_mark(batch, operation.pool.pool_id(), mark_of(operation));
}

template Page<Operation> read_derived(const ReadSnapshot&, Window, const PageRequest&,
                                      const std::function<bool(const Operation&)>&);
template void index_derived(Batch&, const Action&);
template void index_derived(Batch&, const Finding&);
template std::vector<Action> find_derived(const ReadSnapshot&, std::string_view);
template std::vector<Finding> find_derived(const ReadSnapshot&, std::string_view);
template Page<Action> read_derived(const ReadSnapshot&, Window, const PageRequest&,
                                   const std::function<bool(const Action&)>&);
template Page<Finding> read_derived(const ReadSnapshot&, Window, const PageRequest&,
                                    const std::function<bool(const Finding&)>&);

void index_coverage(Batch& batch, const Coverage& coverage, Sequence seq) {
  batch.put(Family::index, Key{Section::coverage}.name(coverage.source.text()).add(coverage.since).add(seq),
            encode_entry(coverage));
}

bool was_covered(const ReadSnapshot& snapshot, const SourceId& source, Timestamp time) {
  if (snapshot.is_blind_to(source) && time >= snapshot.blindness->since) return false;
  Scan scan = snapshot.scan(Family::index, Key{Section::coverage}.name(source.text()));
  if (!scan.seek_back(Key{}.add(time).add(snapshot.head().seq))) return false;
  const auto coverage = std::get<Coverage>(decode_entry(scan.value()));
  if (coverage.via == Coverage::Via::watch || coverage.since + longest_silence >= snapshot.head().clock)
    return coverage.covered;
  return coverage.covered && long_silences(snapshot, {time, time + Duration{1}}, source).empty();
}

std::vector<CoverageSpan> read_coverage_spans(const ReadSnapshot& snapshot, Window window,
                                              const std::optional<SourceId>& source) {
  window = snapshot.unpruned(window);
  std::vector<CoverageSpan> spans;
  Key prefix{Section::coverage};
  if (source) prefix.name(source->text());
  Scan scan = snapshot.scan(Family::index, prefix);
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
  return with_blindness(snapshot, window, with_silences(snapshot, window, std::move(spans)));
}

}  // namespace poolbook
