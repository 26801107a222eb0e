#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "projections/view.h"

namespace poolbook {

enum class Verdict {
  healthy,
  pending,  // A timeout is running.
  unhealthy,
  unjudged,  // It has no Node and no timeout is running, or it is being deleted.
};

[[nodiscard]] std::string_view name_of(Verdict verdict);

struct Judgement {
  Verdict verdict = Verdict::unjudged;
  std::string_view reason;  // For a pending one, the reason that it would be given.
  std::string message;
  std::optional<Timestamp> next_check;
  Sequence cause;  // The event that it rests on.
  bool operator==(const Judgement&) const = default;
};

struct Target {
  const Machine* machine = nullptr;
  Judgement judgement;
  bool certain = true;  // False if it rests on a source that is not being followed.
  bool operator==(const Target&) const = default;
};

struct SkippedMachine {
  const Machine* machine = nullptr;
  std::string_view reason;
  bool operator==(const SkippedMachine&) const = default;
};

// A health check's verdicts. Points into the view that it was made from.
struct Health {
  std::vector<Target> targets;  // In the order of their names, as are the skipped.
  std::vector<SkippedMachine> skipped;
  Count healthy = 0;
  std::string limit_spec;
  Count min_unhealthy = 0;
  Count max_unhealthy = 0;
  bool certain = true;  // Whether every target is.

  // As for the controllers, every target that is not healthy counts, a pending one too.
  [[nodiscard]] Count not_healthy() const { return std::ssize(targets) - healthy; }
  [[nodiscard]] bool remediation_allowed() const {
    return min_unhealthy <= not_healthy() && not_healthy() <= max_unhealthy;
  }
  bool operator==(const Health&) const = default;
};

[[nodiscard]] bool selects(const HealthCheck& check, const Machine& machine);

// Judges by the rules of the check's API version, never by what a controller wrote.
[[nodiscard]] Health judge_health(const HealthCheck& check, const ClusterView& view);

// To keep verdicts up to date, withdraw that on a Machine before it or its Node changes. `judge_again` then gives what
// judge_health would, provided that the check, the Cluster, the settings and the coverage are as they were.
void withdraw_verdict(Health& health, const Machine& machine);
void judge_again(Health& health, const std::set<std::string>& machines, const HealthCheck& check,
                 const ClusterView& view);

}  // namespace poolbook
