#pragma once

#include <memory>

#include "replica/segment_guard.h"
#include "replica/takeover_machine.h"
#include "replica/upload_machine.h"
#include "takeover/world.h"

namespace poolbook::simulation {

// A server's data directory.
struct Disk {
  std::uint64_t id = 0;
  std::vector<Segment> cache;
};

// One server. It drives the product's machines as Replica, SegmentWriter and Bucket do, and decides nothing itself.
// Its rounds and its writes overlap, as their threads do.
class Process {
 public:
  static constexpr double greatest_drift = 0.1;  // Of its clocks' rate.

  Process(World& world, TakeoverMachine::Settings settings, bool has_lease);

  [[nodiscard]] bool is_running() const { return machine_.has_value(); }
  [[nodiscard]] bool is_writer() const { return takes_writes_; }
  [[nodiscard]] const TakeoverMachine::Settings& settings() const { return settings_; }

  void start();
  void stop() { is_stopping_ = true; }
  void crash();
  // A suspended machine's steady clock stands still, and that of a process under SIGSTOP does not.
  void pause(Duration time, bool stops_clock);
  // Pauses it between deciding on its next segment and sending it, if that is within two seconds.
  void pause_before_upload(Duration time);
  void step_wall_clock(Duration step) { wall_offset_ += step; }
  void cut_off(Duration time) { cut_off_until_ = world_.now() + time; }
  void erase() { must_fetch_again_ = true; }
  // Sends an event, or a duplicate of the last one, which needs no segment. A process that is busy ignores it.
  void offer(bool is_duplicate);
  // Has a writer merge all but its newest segment. Like Bucket::merge, that goes on when its term has ended.
  void merge();
  // Has a writer prune some of what is merged. The newest merged segment always stays.
  void prune();

  Disk disk;

 private:
  using Then = std::function<void(bool has_succeeded)>;

  // One request about a segment's number, which Bucket makes through its SegmentGuard.
  struct GuardedRequest {
    std::uint64_t number = 0;
    std::function<void(const Then&)> ask_own_object;
    std::function<void(const std::string& token)> go_by_own_object;
    Task go_by_merged_object;
    Task fail;
    std::string token;
  };

  [[nodiscard]] Clocks clocks() const;
  [[nodiscard]] bool disk_fails() { return world_.below(1000) < world_.percent_faulty; }
  // Runs `task` once the process is awake, unless it has ended by then.
  void later(Duration delay, Task task);
  void once(std::function<bool()> is_ready, Task task);
  // Gives `then` the result of `serve`, or nothing if no answer came.
  template <class Result>
  void ask(std::function<Result()> serve, std::function<void(std::optional<Result>)> then);
  void tell(const Task& serve, const Then& then);
  void guard(GuardedRequest request, SegmentGuard::Step step);
  template <class Result>
  void report(const Result& result);
  void report_done(bool has_succeeded);

  void begin_round();
  void take(TakeoverStep step);
  void catch_up(bool has_new_segments);
  void take_segments(const std::vector<Segment>& run, bool has_new_segments);
  void check_for_hole(const Then& then);
  void claim();
  void change_token(const Then& then);
  void look_for_later(std::uint64_t own, const std::string& token,
                      const std::function<void(std::optional<bool>)>& then);
  void read_keepalive();
  void check_claim_is_justified();
  void stop_writing();
  void append(Segment::Kind kind, const Then& then);
  void store(const Segment& segment, const std::function<void(UploadMachine::Action)>& then);
  void check_for_filled_hole(const Segment& segment, const std::string& token,
                             const std::function<void(UploadMachine::Action)>& then);
  void upload(const Segment& segment, UploadMachine machine, UploadMachine::Step step,
              const std::function<void(UploadMachine::Action)>& then);
  void finish_upload(const Segment& segment, UploadMachine::Action outcome, const Then& then);
  void check_still_writer(const Then& then);
  void add_to_cache(const Segment& segment);

  World& world_;
  const TakeoverMachine::Settings settings_;
  const bool has_lease_;
  const double clock_rate_;
  Duration steady_offset_;
  Duration wall_offset_;
  Duration paused_until_{};
  Duration pause_before_upload_{};
  Duration cut_off_until_{};
  std::uint64_t life_ = 0;

  std::optional<TakeoverMachine> machine_;
  std::optional<TermMachine> term_;
  SegmentGuard guard_;
  std::uint64_t term_id_ = 0;
  bool takes_writes_ = false;
  bool is_serving_ = false;     // An offer.
  bool is_committing_ = false;  // SegmentWriter's lock.
  bool has_checkpoint_ = false;
  bool is_stopping_ = false;
  bool is_in_last_round_ = false;
  bool must_fetch_again_ = false;
  std::uint64_t lease_renewals_seen_ = 0;
  Instant lease_heard_at_;

  // These are in true time, for the checks.
  std::optional<Duration> lease_seen_at_;
  std::optional<Duration> keepalive_age_;  // As it was read in this round.
};

}  // namespace poolbook::simulation
