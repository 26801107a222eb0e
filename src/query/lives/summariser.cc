#include "query/lives/summariser.h"

#include <algorithm>
#include <span>

#include "query/lives/end_reader.h"
#include "query/lives/reader.h"
#include "query/lives/summary.h"
#include "store/index/event_index.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

// The traces of this many keys are in memory at once.
constexpr std::size_t keys_at_once = 200;
// Pools' histories are kept for this many, since all the ends of a large scale-down need the same long one.
constexpr std::size_t keys_sharing_courses = 20 * keys_at_once;

// In the order of the log, lives that share their circumstances and their blocks on disk come together.
void sort_as_logged(std::vector<StaleLives>& stale) { std::ranges::stable_sort(stale, {}, &StaleLives::changed_by); }

// Returns when the Cluster object was deleted, unless there is one now.
std::optional<Timestamp> deletion_of_cluster(const ReadSnapshot& snapshot, const ClusterId& cluster) {
  const std::optional<VersionEntry> last = version_until(snapshot, object_id_of(cluster), snapshot.head().seq);
  if (!last || !holds_event(snapshot, last->seq)) return std::nullopt;
  const Envelope envelope = LogReader{snapshot}.record(last->seq).envelope;
  return envelope.type == EventType::object_deleted ? std::optional{envelope.time} : std::nullopt;
}

// Sums up some lives of one cluster.
class ClusterSummariser {
 public:
  ClusterSummariser(const ReadSnapshot& snapshot, CourseReader& courses, const ClusterId& cluster, bool has_cloud)
      : snapshot_(snapshot),
        has_cloud_(has_cloud),
        cluster_gone_at_(deletion_of_cluster(snapshot, cluster)),
        with_cloud_(snapshot, courses, true),
        without_cloud_(snapshot, courses, false) {}

  std::vector<SummarisedLives> summarise(std::span<const StaleLives> keys) {
    std::vector<SummarisedLives> results;
    results.reserve(keys.size());  // The jobs point into it.
    std::vector<Job> jobs;
    for (const StaleLives& each : keys) {
      SummarisedLives& result = results.emplace_back(SummarisedLives{each, {}, {snapshot_.head().clock, {}}});
      std::vector<LifeTraces> lives = read_life_traces(snapshot_, revisions_, each.key);
      std::vector<bool> repeats(lives.size());
      for (std::size_t i = 0; i < lives.size(); ++i) repeats[i] = repeats_a_node(lives[i], lives);
      for (std::size_t i = 0; i < lives.size(); ++i) {
        if (!repeats[i]) jobs.push_back(start(std::move(lives[i]), result));
      }
    }
    // The readers follow the log forwards, and start again at each step back.
    std::multimap<std::pair<Timestamp, Sequence>, Job*> by_end;
    for (Job& job : jobs) {
      const LifeStep* sign = first_sign_of_end(job.steps);
      by_end.emplace(
          sign != nullptr ? std::pair{sign->item.time, sign->item.seq} : std::pair{Timestamp::max(), Sequence{}}, &job);
    }
    for (const auto& [end, job] : by_end) finish(*job);
    return results;
  }

 private:
  struct Job {
    LifeTraces life;
    std::vector<LifeStep> steps;  // Without the cloud's, and without health checks' verdicts, which decide nothing.
    SummarisedLives* result;
    std::size_t place;
  };

  Job start(LifeTraces life, SummarisedLives& result) const {
    std::vector<LifeStep> steps = steps_of(life, {}, {});
    result.lives.push_back(summary_of(life, steps, [&](const SourceId& source, Timestamp time) {
      return time > snapshot_.floor().clock && was_covered(snapshot_, source, time - Duration{1});
    }));
    return {std::move(life), std::move(steps), &result, result.lives.size() - 1};
  }

  void finish(Job& job) {
    LifeSummary& summary = job.result->lives[job.place];
    Window& reach = job.result->reach;
    reach.from = std::min({reach.from, summary.created_at, job.life.from()});
    summary.verdict = judge(job, without_cloud_);
    if (!has_cloud_) return;
    job.steps = steps_of(job.life, {}, read_instance_records(snapshot_, job.life));
    summary.without_cloud = std::exchange(summary.verdict, judge(job, with_cloud_));
  }

  LifeVerdict judge(Job& job, EndReader& reader) const {
    const std::optional<LifeEnd> end = reader.judge(job.life, job.steps);
    // A cluster's API server goes before its last Nodes do, so the log never shows their deletion.
    const bool is_left_behind = job.life.node && job.life.node->revisions.back().seen.time <= cluster_gone_at_;
    if (!end) return {.ended_at = is_left_behind ? cluster_gone_at_ : std::nullopt};
    Window& reach = job.result->reach;
    const Timestamp oldest = std::min(reader.oldest_weighed(), job.steps.front().item.time);
    reach = {std::min(reach.from, oldest - longest_refresh),
             std::max(reach.to, job.steps.back().item.time + longest_cloud_lag)};
    job.result->weighs_evidence = true;
    LifeVerdict verdict{.cause = std::string{name_of(end->cause)}, .actor = end->actor};
    if (!is_left_behind && !is_over(job.life, end)) return verdict;
    verdict.ended_at = end->time;
    for (const LifeStep& step : job.steps) {
      if (step.item.time == end->time && step.item.found_after) verdict.found_after = step.item.found_after;
    }
    return verdict;
  }

  const ReadSnapshot& snapshot_;
  bool has_cloud_;
  std::optional<Timestamp> cluster_gone_at_;
  RevisionReader revisions_{snapshot_};
  EndReader with_cloud_;
  EndReader without_cloud_;
};

}  // namespace

void summarise_lives(const ReadSnapshot& snapshot, std::vector<StaleLives> stale,
                     const std::function<bool(const SummarisedLives&)>& take) {
  const bool has_cloud = has_cloud_evidence(snapshot);
  const auto cluster_of = [](const StaleLives& each) -> const ClusterId& { return each.key.of.cluster; };
  sort_as_logged(stale);
  std::optional<CourseReader> courses;
  for (std::span<StaleLives> rest{stale}; !rest.empty();) {
    if ((stale.size() - rest.size()) % keys_sharing_courses == 0) courses.emplace(snapshot);
    std::span<StaleLives> some = rest.first(std::min(rest.size(), keys_at_once));
    rest = rest.subspan(some.size());
    std::ranges::stable_sort(some, {}, cluster_of);
    while (!some.empty()) {
      const std::span<StaleLives> own{some.begin(),
                                      std::ranges::upper_bound(some, cluster_of(some.front()), {}, cluster_of)};
      ClusterSummariser summariser{snapshot, *courses, cluster_of(own.front()), has_cloud};
      if (!std::ranges::all_of(summariser.summarise(own), take)) return;
      some = some.subspan(own.size());
    }
  }
}

std::vector<std::vector<StaleLives>> divide_for_threads(std::vector<StaleLives> stale, std::size_t threads) {
  sort_as_logged(stale);
  std::vector<std::vector<StaleLives>> shares(threads);
  for (std::size_t i = 0; i < stale.size(); ++i) shares[i / keys_at_once % threads].push_back(std::move(stale[i]));
  return shares;
}

void for_each_life(const ReadSnapshot& snapshot, const std::function<bool(const ClusterId&)>& wanted,
                   const VisitLife& visit) {
  summarise_lives(snapshot, scan_lives(snapshot, wanted, visit), [&](const SummarisedLives& summarised) {
    for (std::size_t place = 0; place < summarised.lives.size(); ++place)
      visit(summarised.source.key, place, summarised.lives[place]);
    return true;
  });
}

}  // namespace poolbook
