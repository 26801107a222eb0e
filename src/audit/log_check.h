#pragma once

#include <map>
#include <vector>

#include "audit/erasure/check.h"
#include "audit/merkle.h"
#include "audit/trust.h"
#include "model/event.h"
#include "recorder/pruning.h"

namespace poolbook {

// Checks a log's events, which it sees once and in order, against checkpoints. Pure.
class LogCheck {
 public:
  LogCheck(std::string subject, Trust trust, std::vector<Claim> claims);

  // Starts after the pruned events, for which `start` stands. Call it first. A later event must record the pruning.
  void start_after(RunningRoot start);
  // Takes one of the events that a base keeps. Call it in the order of the log.
  void add_kept(const Event& event) {
    follow_key(event);
    erasures_.add(event);
  }
  // Returns whether a pruning or an erasure has stated this hash for the base.
  [[nodiscard]] bool is_logged_base(const Digest& hash) const {
    return (pruned_to_ && pruned_to_->base_hash == hash) || erasures_.has_altered_base(floor_, hash);
  }
  // Returns what the log says of its start, if it was pruned and has said so.
  [[nodiscard]] const std::optional<PrunedTo>& pruned_to() const { return pruned_to_; }

  // Returns the seq that must come next.
  [[nodiscard]] Sequence next() const { return last_.next(); }

  // Takes the next event. `leaf` is the hash of its line, as the line was before any erasure.
  void add(const Event& event, const Digest& leaf, const RunningRoot::OnSubtree& on_subtree = {});
  // The events up to `seq` are missing or cannot be read, which the caller reports. No later root is then known.
  void skip_to(Sequence seq) { last_ = seq; }

  [[nodiscard]] Report& report() { return report_; }
  [[nodiscard]] Report finish();

 private:
  void follow_key(const Event& event);
  void note_pruning(const Event& event);
  void note_root();
  void judge(const Claim& claim);

  Trust trust_;
  ErasureCheck erasures_;
  std::vector<Claim> claims_;  // Smallest first.
  RunningRoot tree_;
  Sequence last_;
  Timestamp clock_;
  Sequence floor_;
  std::optional<PrunedTo> pruned_to_;
  Sequence pruned_by_;
  std::map<std::uint64_t, RunningRoot> roots_;  // At the claims' sizes.
  std::uint64_t matched_ = 0;                   // The largest claim so far that has the log's root.
  Report report_;
};

}  // namespace poolbook
