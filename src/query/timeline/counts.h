#pragma once

// A pool's desired and Ready replicas over time.

#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/history.h"
#include "query/timeline/buckets.h"

namespace poolbook {

// The counts from `time` until the next step. All are unset while the pool does not exist.
struct CountStep {
  Timestamp time;
  std::optional<Count> desired;
  std::optional<Count> ready;
  // The extremes of the steps that this one stands for.
  std::optional<Count> min_ready;
  std::optional<Count> max_ready;
  bool operator==(const CountStep&) const = default;
};

class CountFollower {
 public:
  // In the order of time. Of the changes at one time only the outcome shows, as it does to `at=`.
  void add(Timestamp time, const MemberChange& change);
  [[nodiscard]] const std::vector<CountStep>& steps() const { return steps_; }

 private:
  bool exists_ = false;
  std::optional<Count> desired_;
  std::unordered_set<std::string> ready_;
  std::vector<CountStep> steps_;
};

// The steps themselves if there are no more changes than buckets. Else the first, and each bucket's last with the
// extremes of that bucket; a quiet bucket after those has a step that ends them. Each step is true at its own time.
[[nodiscard]] std::vector<CountStep> summarise_counts(std::span<const CountStep> steps, const Buckets& buckets);

// A step at the start of every bucket, with the counts at its end and the extremes of all of it.
[[nodiscard]] std::vector<CountStep> sample_counts(std::span<const CountStep> steps, const Buckets& buckets);

// For how long, within the window, fewer were Ready than desired.
[[nodiscard]] Duration time_below_desired(std::span<const CountStep> steps, Window window);

}  // namespace poolbook
