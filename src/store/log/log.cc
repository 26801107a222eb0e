#include "store/log/log.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "codec/difference.h"
#include "model/errors.h"
#include "model/limits.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// A whole copy costs some twenty differences of disk, and reading one event costs up to this many.
constexpr unsigned max_depth = 127;
// The last versions of some 15,000 Nodes and their Machines.
constexpr std::size_t max_kept_bytes = 256 * mebibyte;

[[noreturn]] void throw_missing(Sequence seq) {
  throw StoreError(fmt::format("event {} is missing from the log", seq.value));
}

std::optional<std::string> find_record(const ReadSnapshot& snapshot, Sequence seq) {
  const Sequence floor = snapshot.floor().seq;
  return seq <= floor ? snapshot.get(Family::meta, base_key(floor, BasePart::event).add(seq))
                      : snapshot.get(Family::log, Key{}.add(seq));
}

std::string data_of(const Record& record, std::string base) try {
  return apply_difference(record, std::move(base));
} catch (const StoreError& failure) {
  throw StoreError(fmt::format("event {} is damaged: {}", record.envelope.seq.value, failure.what()));
}

}  // namespace

unsigned depth_after(const Predecessor& previous) {
  return previous.data && previous.depth < max_depth ? previous.depth + 1 : 0;
}

void put_event(Batch& batch, const Event& event, const Digest& leaf, const Predecessor& previous,
               std::optional<Difference> packed) {
  Record record{.envelope = event.envelope, .leaf = leaf, .previous = previous.seq, .depth = depth_after(previous)};
  if (record.depth == 0) {
    record.payload = *event.data;
  } else {
    set_difference(record, packed ? std::move(*packed) : difference_between(*previous.data, *event.data));
  }
  batch.put(Family::log, Key{}.add(event.envelope.seq), encode_record(record));
}

bool holds_event(const ReadSnapshot& snapshot, Sequence seq) {
  if (seq > snapshot.floor().seq && !snapshot.is_excerpt()) return seq <= snapshot.head().seq;
  return find_record(snapshot, seq).has_value();
}

Record LogReader::look_up(Sequence seq) const {
  const std::optional<std::string> bytes = find_record(snapshot_, seq);
  if (!bytes && seq != Sequence{}) snapshot_.refuse_pruned(Sequence{seq.value - 1});
  if (!bytes) throw_missing(seq);
  return decode_record(seq, *bytes);
}

Sequence LogReader::following(Sequence seq) {
  if (!snapshot_.is_excerpt()) return seq.next();
  position_.reset();
  return scan_.seek(Key{}.add(seq.next())) ? sequence_in(scan_.key()) : snapshot_.head().seq.next();
}

Sequence LogReader::preceding(Sequence seq) {
  if (!snapshot_.is_excerpt()) return {seq.value - 1};
  position_.reset();
  return scan_.seek_back(Key{}.add(seq.value - 1)) ? sequence_in(scan_.key()) : Sequence{};
}

Record LogReader::record(Sequence seq) {
  if (seq <= snapshot_.floor().seq) return look_up(seq);
  const bool arrived = position_ && position_->next() == seq ? scan_.next() : scan_.seek(Key{}.add(seq));
  position_.reset();
  if (!arrived || sequence_in(scan_.key()) != seq) throw_missing(seq);
  position_ = seq;
  return decode_record(seq, scan_.value());
}

Event LogReader::unpack(Record record) {
  const Envelope& envelope = record.envelope;
  if (snapshot_.on_event_read) snapshot_.on_event_read(envelope.seq);
  std::optional<std::string> text = recent(envelope.seq);
  if (record.depth == 0) {
    (void)take_kept(record.previous);
    text = std::move(record.payload);
  } else if (!text) {
    text = data_of(record, take_text(record.previous));
  }
  const bool has_successor = class_of(envelope.type) == EventClass::version &&
                             envelope.type != EventType::object_deleted && !envelope.superseded;
  if (has_successor) keep(envelope.seq, *text);
  return {.envelope = std::move(record.envelope), .data = std::make_shared<const std::string>(std::move(*text))};
}

std::string LogReader::take_text(Sequence seq) {
  std::vector<Record> differences;
  std::optional<std::string> text;
  while (!(text = take_kept(seq)) && !(text = recent(seq))) {
    Record earlier = look_up(seq);
    if (earlier.depth == 0) {
      text = std::move(earlier.payload);
      break;
    }
    seq = earlier.previous;
    differences.push_back(std::move(earlier));
  }
  for (;; differences.pop_back()) {
    if (differences.size() < recent_.size()) {
      RecentText& oldest = recent_.at(next_recent_++ % recent_.size());
      oldest.seq = seq;
      oldest.text = *text;
    }
    if (differences.empty()) return std::move(*text);
    seq = differences.back().envelope.seq;
    text = data_of(differences.back(), std::move(*text));
  }
}

std::optional<std::string> LogReader::recent(Sequence seq) const {
  const auto* found = std::ranges::find(recent_, seq, &RecentText::seq);
  return found == recent_.end() ? std::nullopt : std::optional{found->text};
}

std::optional<std::string> LogReader::take_kept(Sequence seq) {
  auto kept = kept_.versions.extract(seq);
  if (!kept) return std::nullopt;
  kept_.bytes -= kept.mapped().size();
  return std::move(kept.mapped());
}

void LogReader::keep(Sequence seq, std::string text) {
  const std::size_t bytes = text.size();
  if (kept_.versions.emplace(seq, std::move(text)).second) kept_.bytes += bytes;
  while (kept_.bytes > max_kept_bytes) (void)take_kept(kept_.versions.begin()->first);
}

}  // namespace poolbook
