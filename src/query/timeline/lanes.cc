#include "query/timeline/lanes.h"

#include <algorithm>
#include <array>
#include <utility>

namespace poolbook {
namespace {

// Unset if there is nothing to draw: the instance has left without a Node, or its Node has gone before it.
std::optional<LaneSegment::State> lane_state_of(const MemberChange& standing, bool is_unhealthy) {
  using enum LaneSegment::State;
  if (!standing.has_node && !standing.listed) return std::nullopt;
  if (is_unhealthy) return unhealthy;
  if (!standing.has_node) return standing.node.empty() ? std::optional{launching} : std::nullopt;
  if (!standing.ready) return not_ready;
  return standing.cordoned ? cordoned : ready;
}

void append_segment(std::vector<LaneSegment>& segments, LaneSegment next) {
  const auto look = [](const LaneSegment& each) { return std::tie(each.state, each.version, each.listed); };
  if (!segments.empty() && segments.back().to == next.from && look(segments.back()) == look(next)) {
    segments.back().to = next.to;
  } else {
    segments.push_back(std::move(next));
  }
}

}  // namespace

std::string_view name_of(LaneSegment::State state) {
  static constexpr std::array<std::string_view, 5> names{"ready", "cordoned", "launching", "notReady", "unhealthy"};
  return names.at(static_cast<std::size_t>(state));
}

void LaneFollower::add(Timestamp time, const MemberChange& change) {
  if (change.what == MemberChange::What::pool_sized) return;
  if (change.what == MemberChange::What::pool_gone) {
    for (auto& [member, instance] : instances_) end_segment(instance, time);
    return instances_.clear();
  }
  Instance& instance = instances_[change.member];
  end_segment(instance, time);
  if (change.what == MemberChange::What::instance) {
    instance.standing = change;
  } else {
    instance.is_unhealthy = change.what == MemberChange::What::unhealthy;
  }
  start_segment(instance, time);
}

void LaneFollower::end_segment(Instance& instance, Timestamp time) {
  if (!std::exchange(instance.is_drawn, false)) return;
  std::vector<LaneSegment>& segments = lanes_[*instance.lane].segments;
  segments.back().to = time;
  if (segments.back().from == time) segments.pop_back();
}

void LaneFollower::start_segment(Instance& instance, Timestamp time) {
  const MemberChange& standing = instance.standing;
  const std::optional<LaneSegment::State> state = lane_state_of(standing, instance.is_unhealthy);
  if (!state) return;
  const auto is_of_other_node = [&](const Lane& lane) { return !lane.node.empty() && lane.node != standing.node; };
  if (!instance.lane || is_of_other_node(lanes_[*instance.lane])) {
    instance.lane = lanes_.size();
    lanes_.push_back({.machine = standing.machine});
  }
  Lane& lane = lanes_[*instance.lane];
  lane.node = standing.node;
  lane.provider_id = standing.provider_id;
  if (!standing.zone.empty()) lane.zone = standing.zone;
  append_segment(lane.segments, {time, time, *state, standing.version, standing.listed});
  instance.is_drawn = true;
}

std::vector<Lane> LaneFollower::finish(Timestamp end) && {
  for (const auto& [member, instance] : instances_) {
    if (instance.is_drawn) lanes_[*instance.lane].segments.back().to = end;
  }
  std::erase_if(lanes_, [](const Lane& lane) { return lane.segments.empty(); });
  return std::move(lanes_);
}

std::vector<LaneSegment> summarise_segments(const std::vector<LaneSegment>& segments, Duration width) {
  std::vector<LaneSegment> summary;
  for (auto next = segments.begin(); next != segments.end();) {
    LaneSegment merged = *next++;
    for (; next != segments.end() && next->from - merged.from < width && next->to - next->from < width; ++next) {
      merged.to = next->to;
      merged.state = std::max(merged.state, next->state);
      merged.version = next->version;
      merged.listed = merged.listed || next->listed;
    }
    append_segment(summary, std::move(merged));
  }
  return summary;
}

}  // namespace poolbook
