#include "takeover/world.h"

namespace poolbook::simulation {

using namespace std::chrono_literals;

void World::run_for(Duration time) {
  const Duration end = now_ + time;
  while (!agenda_.empty() && agenda_.begin()->first <= end) {
    const auto next = agenda_.extract(agenda_.begin());
    now_ = next.key();
    next.mapped()();
  }
  now_ = end;
}

void World::send(bool is_cut_off, const Task& serve, const std::function<void(bool)>& hear) {
  enum class Fate { refused, lost, reply_lost, lands_late, sent_twice, slow, answered };
  Fate fate = chance(percent_faulty) ? static_cast<Fate>(below(static_cast<int>(Fate::answered))) : Fate::answered;
  if (is_cut_off || now_ < outage_until) fate = chance(50) ? Fate::refused : Fate::lost;

  const Duration way_there = 1ms + up_to(fate == Fate::slow ? 5000ms : 15ms);
  const Duration round_trip = way_there + 1ms + up_to(fate == Fate::slow ? 5000ms : 15ms);
  // A 409 or a 5xx comes as quickly as an answer, and says nothing of whether the request took effect.
  const Duration until_error = fate == Fate::refused || chance(50) ? round_trip : round_trip + up_to(10s);
  if (fate == Fate::lands_late) {
    after(until_error + up_to(chance(50) ? 100ms : 30s), serve);
  } else if (fate != Fate::refused && fate != Fate::lost) {
    after(way_there, serve);
  }
  if (fate == Fate::sent_twice) after(way_there, serve);
  const bool is_answered = fate >= Fate::sent_twice;
  after(is_answered ? round_trip : until_error, [hear, is_answered] { hear(is_answered); });
}

bool World::create(Segment segment) {
  if (!objects.emplace(segment.number, segment).second) return false;
  if (segment.number <= last_merged) {
    ++tally["uploads to a number that a merge had freed"];
    return true;
  }
  if (segment.number == lost) {
    if (segment.hash != log[segment.number - 1].hash) ++tally["uploads into a hole"];
    return true;
  }
  require(segment.number == log.size() + 1, "fork: a segment was stored that is not the log's next");
  require(segment.previous_hash == (log.empty() ? 0 : log.back().hash), "fork: a segment follows another log");
  if (segment.kind != Segment::Kind::claim) {
    require(!log.empty() && log.back().term == segment.term, "two writers: a segment came without a claim");
    require(log.back().kind != Segment::Kind::resignation, "a writer went on after it had resigned");
  }
  segment.landed_at = now_;
  log.push_back(segment);
  return true;
}

std::optional<Segment> World::get(std::uint64_t number) const {
  const auto found = objects.find(number);
  return found == objects.end() ? std::nullopt : std::optional{found->second};
}

}  // namespace poolbook::simulation
