#include "audit/erasure/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "codec/line.h"
#include "model/errors.h"

namespace poolbook {

void ErasureCheck::add(const Event& event) {
  const Envelope& envelope = event.envelope;
  last_ = envelope.seq;
  if (envelope.erased) marks_[envelope.seq] = {.erasure = envelope.erased->by, .line = altered_line_hash(event)};
  if (envelope.type == EventType::retention_erased) add_erasure(event);
}

void ErasureCheck::add_erasure(const Event& event) try {
  const Sequence erasure = event.envelope.seq;
  if (event.envelope.erased) throw InputError("it is marked as altered itself");
  for (const auto& [seq, line] : (erasures_[erasure] = ErasureRecord::read(event)).events) {
    const auto mark = marks_.find(seq);
    if (mark != marks_.end() && mark->second.erasure == erasure) mark->second.is_explained = mark->second.line == line;
  }
} catch (const InputError& flaw) {
  damage_.push_back(Damage::to_event(event.envelope.seq, fmt::format("is no usable erasure: {}", flaw.what())));
}

std::optional<Sequence> ErasureCheck::first_unexplained() const {
  const auto found = std::ranges::find_if(marks_, [](const auto& mark) { return !mark.second.is_explained; });
  return found != marks_.end() ? std::optional{found->first} : std::nullopt;
}

bool ErasureCheck::has_altered_base(Sequence last, const Digest& hash) const {
  return std::ranges::any_of(erasures_, [&](const auto& erasure) {
    const std::optional<AlteredBase>& base = erasure.second.base;
    return base && base->last == last && base->hash == hash;
  });
}

void ErasureCheck::finish(const Trust& trust, std::optional<Sequence> whole_after, Report& report) const {
  std::map<Sequence, std::vector<Sequence>> altered_by;
  std::optional<Sequence> beyond_the_end;
  std::ranges::copy(damage_, std::back_inserter(report.damage));
  for (const auto& [seq, mark] : marks_) {
    if (mark.is_explained) {
      altered_by[mark.erasure].push_back(seq);
    } else if (mark.erasure > last_) {
      beyond_the_end = std::max(beyond_the_end.value_or(Sequence{}), mark.erasure);
    } else if (!report.is_full()) {
      report.damage.push_back(Damage::to_event(
          seq, fmt::format("is marked as altered by event {}, but no erasure left it so", mark.erasure.value)));
    }
  }
  if (beyond_the_end) {
    report.obstacles.push_back(fmt::format(
        "it has altered events, but ends before their erasure: it must reach to event {}", beyond_the_end->value));
  }
  for (const auto& [seq, erasure] : erasures_) {
    const std::string name = fmt::format("the erasure at event {}", seq.value);
    if (report.has_keys && report.proved < seq.value) {
      if (erasure.signature)
        (void)trust.trusted_signer(*erasure.signature, seq.value, name, report);
      else
        report.damage.push_back(
            {name + " is under no checkpoint, and is not what was signed", SeqRange{seq.value, seq.value}});
    }
    const auto is_left = [&, &by = seq](const auto& listed) {
      const auto mark = marks_.find(listed.first);
      return whole_after && listed.first > *whole_after && (mark == marks_.end() || mark->second.erasure < by);
    };
    if (const auto left = std::ranges::count_if(erasure.events, is_left); left != 0)
      report.notes.push_back(
          fmt::format("{} was cut short, and {} of its events are as they were: run it again", name, left));
    if (altered_by.contains(seq))
      report.erasures.push_back({seq, erasure.erased_by, erasure.what, erasure.reason, std::move(altered_by[seq])});
  }
}

// The erasure fixes the line as poolbook writes it, so a line that only reads the same does not get the old leaf.
Digest leaf_of_line(const Event& event, std::string_view line) {
  return event.envelope.erased && line_of(event) == line ? event.envelope.erased->leaf : hash_leaf(line);
}

}  // namespace poolbook
