#pragma once

// Looks up what judge_end needs. `why` and the table of lives both get their verdicts here.

#include <set>

#include "query/attribution.h"
#include "query/lives/cause.h"
#include "query/lives/course_reader.h"

namespace poolbook {

// The longest that an instance refresh is taken to run, and so how far back evidence is looked for.
inline constexpr std::chrono::hours longest_refresh{24};

// It keeps what it has read, so it is quickest for the ends of one cluster, oldest first. Keeps references to
// `snapshot` and `courses`. Not thread-safe.
class EndReader {
 public:
  // A cloud's events have no namespace, so a tenant's verdicts are without them.
  EndReader(const ReadSnapshot& snapshot, CourseReader& courses, bool with_cloud)
      : snapshot_(snapshot), courses_(courses), limits_{.has_cloud = with_cloud} {}
  EndReader(const EndReader&) = delete;
  EndReader& operator=(const EndReader&) = delete;

  // Returns nothing if the end has not begun. Otherwise it also gives the steps that bear on the end their actors.
  [[nodiscard]] std::optional<LifeEnd> judge(const LifeTraces& life, std::vector<LifeStep>& steps);
  [[nodiscard]] Actor actor_of(const HistoryItem& item);

  // Returns the time of the oldest change whose actor the last verdict looked up.
  [[nodiscard]] Timestamp oldest_weighed() const { return oldest_weighed_; }

 private:
  [[nodiscard]] Circumstances circumstances_of(const LifeTraces& life, const LifeStep& sign);
  [[nodiscard]] const Scope& cluster_after(const LifeTraces& life, Sequence seq);

  const ReadSnapshot& snapshot_;
  CourseReader& courses_;
  LogReader log_{snapshot_};
  Dependencies limits_;
  Attribution attribution_{snapshot_, limits_.has_cloud ? nullptr : &limits_};
  Timestamp oldest_weighed_ = Timestamp::max();

  // The few tables of the last cluster that bear on an end, after the event `state_seq_`.
  State state_;
  Sequence state_seq_;
  std::set<std::string> without_lists_;  // The pools that were taken from the journal, which leaves out their lists.
};

// A Node is there until it is deleted. Any other life is over once its end has begun.
[[nodiscard]] inline bool is_over(const LifeTraces& life, const std::optional<LifeEnd>& end) {
  return life.node ? life.node->end.has_value() : end.has_value();
}

}  // namespace poolbook
