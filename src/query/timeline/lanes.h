#pragma once

// The states through which each of a pool's Nodes went.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/history.h"

namespace poolbook {

struct LaneSegment {
  enum class State { ready, cordoned, launching, not_ready, unhealthy };  // From best to worst.

  Timestamp from;
  Timestamp to;
  State state = State::ready;
  std::string version;
  bool listed = true;  // A Node can outlast its instance's place in the pool's list.
  bool operator==(const LaneSegment&) const = default;
};

[[nodiscard]] std::string_view name_of(LaneSegment::State state);

struct Lane {
  std::string node;  // Empty for an instance that never got one.
  std::string provider_id;
  std::string machine;  // Set if a Machine or a NodeClaim makes it a member.
  std::string zone;
  std::vector<LaneSegment> segments;
};

class LaneFollower {
 public:
  // Call this in the order of time.
  void add(Timestamp time, const MemberChange& change);
  // Returns the lanes in the order of their first appearance. Segments that are still open end at `end`.
  [[nodiscard]] std::vector<Lane> finish(Timestamp end) &&;

 private:
  struct Instance {
    MemberChange standing;
    bool is_unhealthy = false;
    std::optional<std::size_t> lane;
    bool is_drawn = false;  // The lane's last segment has yet to end.
  };

  void end_segment(Instance& instance, Timestamp time);
  void start_segment(Instance& instance, Timestamp time);

  std::unordered_map<std::string, Instance> instances_;  // By the id of the member.
  std::vector<Lane> lanes_;
};

// Merges the segments narrower than `width` that start within `width` of one another into one of their worst state.
// That leaves at most two for each `width` of time.
[[nodiscard]] std::vector<LaneSegment> summarise_segments(const std::vector<LaneSegment>& segments, Duration width);

}  // namespace poolbook
