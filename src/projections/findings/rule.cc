#include "projections/findings/rule.h"

#include <fmt/core.h>

#include <algorithm>

namespace poolbook {
namespace {

// A flood of events must not make each of them dearer.
constexpr std::size_t max_marks = 200;

}  // namespace

std::string owner_key(std::string_view kind, const std::string& name) {
  std::string key;
  key.reserve(96);  // A rule's name and a tally's are added, dozens of times in a turn.
  key.append(kind).append(" ").append(name);
  return key;
}

std::vector<Sequence> evidence_of(const std::vector<Mark>& marks) {
  std::vector<Sequence> evidence(marks.size());
  std::ranges::transform(marks, evidence.begin(), &Mark::seq);
  return evidence;
}

std::string Inquiry::memory_key() const {
  std::string key = owner_key(owner_.kind, owner_.name);
  key.append("/").append(type_.name);
  return key;
}

std::string_view Inquiry::setting(std::string_view threshold) const {
  const Settings& settings = turn_.view.settings;
  const std::string_view given =
      settings.are_usual() ? "" : settings.text(fmt::format("findings.{}.{}", type_.name, threshold));
  if (!given.empty()) return given;
  return threshold == "after" ? type_.after : std::ranges::find(type_.thresholds, threshold, &Threshold::name)->usual;
}

Duration Inquiry::duration(std::string_view threshold) const {
  return parse_duration(setting(threshold)).value_or(Duration{});
}

Count Inquiry::count(std::string_view threshold) const {
  return parse_unhealthy_limit(setting(threshold)).value_or(UnhealthyLimit{}).max;
}

const std::vector<Mark>& Inquiry::marks(std::string_view tally) const {
  static const std::vector<Mark> none;
  const auto* found = turn_.scope().find<Tally>(memory_key().append(1, '/').append(tally));
  return found == nullptr ? none : found->marks;
}

void Inquiry::set_marks(std::string_view tally, std::vector<Mark> marks) {
  if (marks == this->marks(tally)) return;
  const std::string key = memory_key().append(1, '/').append(tally);
  marks.empty() ? turn_.forget<Tally>(key) : turn_.remember(key, Tally{std::move(marks)});
}

void Inquiry::add_mark(std::string_view tally, Mark mark, Duration keep) {
  std::vector<Mark> kept = marks(tally);
  kept.insert(std::ranges::upper_bound(kept, mark.time, {}, &Mark::time), std::move(mark));
  while (kept.size() > max_marks || (kept.size() > 1 && kept[1].time + keep <= turn_.view.now))
    kept.erase(kept.begin());
  set_marks(tally, std::move(kept));
}

std::vector<Mark> Inquiry::recent_marks(std::string_view tally, Duration window) {
  std::vector<Mark> recent = marks(tally);
  std::erase_if(recent, [&](const Mark& mark) { return !lasts_until(mark.time + window); });
  return recent;
}

bool Inquiry::lasts_until(Timestamp end) {
  turn_.wake_at(end);
  return turn_.view.now < end;
}

}  // namespace poolbook
