#pragma once

#include <map>
#include <vector>

#include "audit/merkle.h"
#include "audit/trust.h"
#include "model/event.h"

namespace poolbook {

// Holds a log's events, seen once and in order, against checkpoints. Pure, and constant in memory.
class LogCheck {
 public:
  // `start` stands for the events before the first that will be added.
  LogCheck(std::string subject, Trust trust, std::vector<Claim> claims, RunningRoot start = {});

  // The seq that must come next.
  [[nodiscard]] Sequence next() const { return last_.next(); }

  // `leaf` is the hash of the event's line.
  void add(const Event& event, const Digest& leaf, const RunningRoot::OnSubtree& on_subtree = {});
  // The events up to `seq` are missing or cannot be read, which the caller reports. No later root is then known.
  void skip_to(Sequence seq) { last_ = seq; }

  [[nodiscard]] Report& report() { return report_; }
  [[nodiscard]] Report finish();

 private:
  void note_root();
  void judge(const Claim& claim);

  Trust trust_;
  std::vector<Claim> claims_;  // Smallest first.
  RunningRoot tree_;
  Sequence last_;
  Timestamp clock_;
  std::map<std::uint64_t, Digest> roots_;  // At the claims' sizes.
  std::uint64_t matched_ = 0;              // The largest claim so far that has the log's root.
  Report report_;
};

}  // namespace poolbook
