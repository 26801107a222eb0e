#pragma once

#include <optional>
#include <set>
#include <string>

#include "recorder/appender.h"
#include "recorder/unreadable_objects.h"

namespace poolbook {

// A submission's `hold_built` has thrown `refusal`, with part of the submission recorded.
struct Outgrown : std::exception {
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it keeps an exception that was thrown.
  explicit Outgrown(std::exception_ptr cause) : refusal(std::move(cause)) {}
  std::exception_ptr refusal;
};

// Decides what becomes of each item that comes in: whether it is new, its time in the log, and what it says about
// coverage. Not thread-safe; the Writer runs it. After a StoreError or Outgrown make another.
class Recorder {
 public:
  // `settings` are changes to the logged ones. They are logged at once, or, in an empty store, with its first event.
  // `watched` are the `watched_sources` of a recorder whose place it takes.
  Recorder(Store& store, Labels settings, std::set<std::string> watched = {});

  // Throws NotIndexedError if the submission cannot be judged by interim indexes. Call it before `record`.
  void refuse_if_past_is_needed(const Submission& submission);
  // Throws AllLateError, having changed nothing, if the submission is refused.
  Receipt record(Submission submission, Timestamp received_at);
  // These end a commit and confirm it, as Appender's do.
  [[nodiscard]] std::optional<Batch> seal() { return appender_.seal(); }
  void confirm() { appender_.confirm(); }

  // Returns when the next tick is due by the wall clock, or nothing until a watch has followed a source. The clock
  // then goes on while no cluster answers, so that the gap opens its finding.
  [[nodiscard]] std::optional<Timestamp> next_tick();
  void tick(Timestamp now);
  // Logs that no live source has been followed since `time`, or since the clock if that is later.
  void end_live_coverage(const std::string& reason, Timestamp time);
  // Logs that nothing could be stored from the clock until `now`. That gap stays open for the `interrupted` sources,
  // which lost a submission in it and will say when they have caught up.
  void record_outage(const std::string& reason, const std::set<std::string>& interrupted, Timestamp now);

  [[nodiscard]] const std::set<std::string>& watched_sources() const { return watched_sources_; }
  [[nodiscard]] Timestamp clock() const { return appender_.head().clock; }
  [[nodiscard]] const Engine& engine() const { return appender_.engine(); }

 private:
  void refuse_if_all_late(const Submission& submission);
  [[nodiscard]] bool is_of_pruned_time(const Input& input) const;
  [[nodiscard]] bool is_logged(const Input& input, const Identity& identity);
  [[nodiscard]] bool is_duplicate(const Input& input, const Identity& identity);
  void record_input(Input input, Receipt& receipt);
  [[nodiscard]] bool is_superseded(const Input& input, Receipt& receipt);
  [[nodiscard]] const Coverage* watch_of(const ObjectId& id) const;
  [[nodiscard]] bool precedes_watch(const Input& input) const;
  [[nodiscard]] bool is_outdated_first_sight(const Input& input);
  [[nodiscard]] bool confirms_outdated(const Input& input);
  [[nodiscard]] Timestamp time_of_live(const Input& input, Timestamp received_at) const;
  [[nodiscard]] bool classify_listed(Input& input, Receipt& receipt);
  void record_complete_list(const CompleteList& list, Timestamp received_at, Receipt& receipt);
  void record_live_coverage(Input input);
  void record_missed_deletion(const ObjectId& id, Timestamp time, bool is_live, const std::string& sender,
                              Receipt& receipt);
  void cover_by_timed_lines(const std::string& source, Arrival arrival, Timestamp time);
  void note_readability(const Input& input);
  [[nodiscard]] Coverage as_far_as_readable(Coverage coverage) const;
  void log_settings(Timestamp time);
  void append_coverage(const Coverage& coverage, Timestamp time);
  void append_own(EventType type, std::string source, const std::string& json, Timestamp time);
  void append(Input input);
  void set_live(const std::string& source, bool live);
  [[nodiscard]] std::optional<Timestamp> gap_start(const std::string& source) const;

  Appender appender_;
  std::optional<Labels> unlogged_settings_;
  UnreadableObjects unreadable_;
  // The sources now followed by a live watch. They are covered, unless one of their objects is unreadable.
  std::set<std::string, std::less<>> live_sources_;
  std::set<std::string> watched_sources_;  // The sources whose coverage a watch has reported.
  bool has_been_live_ = false;
};

}  // namespace poolbook
