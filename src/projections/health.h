#pragma once

#include <optional>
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
};

struct Target {
  const Machine* machine = nullptr;
  Judgement judgement;
  bool certain = true;  // False if it rests on a source that is not being followed.
};

struct SkippedMachine {
  const Machine* machine = nullptr;
  std::string_view reason;
};

// A health check's verdicts. Points into the view that it was made from.
struct Health {
  std::vector<Target> targets;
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
};

[[nodiscard]] bool selects(const HealthCheck& check, const Machine& machine);

// Judges by the rules of the check's API version, never by what a controller wrote.
[[nodiscard]] Health judge_health(const HealthCheck& check, const ClusterView& view);

}  // namespace poolbook
