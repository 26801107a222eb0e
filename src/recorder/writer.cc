#include "recorder/writer.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <map>
#include <utility>

#include "model/gap_reasons.h"
#include "model/limits.h"
#include "model/wall_clock.h"
#include "recorder/blindness.h"
#include "recorder/interim.h"
#include "recorder/recorder.h"

namespace poolbook {
namespace {

constexpr std::size_t max_queued_bytes = 2 * max_request_bytes;
constexpr std::size_t bytes_worth_a_commit = 4 * mebibyte;  // However soon after the last.
// Less than this is built quickly, and is better left to gather: more senders then share each sync.
constexpr std::size_t bytes_worth_a_thread = mebibyte;
constexpr std::chrono::seconds retry_after_fault{5};
constexpr std::chrono::seconds longest_sleep{5};  // The present can be corrected at any time.
constexpr std::chrono::seconds longest_commit_without_gap{10};
constexpr const char* probe_cursor = "write probe";

// Deadlines are shared by all senders, so none may bring them forward. `occurred_at` keeps what the sender claimed.
void hold_to_present(Submission& submission, Timestamp now) {
  const auto hold = [now](Timestamp& time) {
    if (time > now + max_time_ahead) {
      throw InputError(fmt::format("state dated {} is more than {} ahead of the server's clock", format_time(time),
                                   format_duration(max_time_ahead)));
    }
    time = std::min(time, now);
  };
  for (Item& item : submission.items) {
    if (auto* list = std::get_if<CompleteList>(&item); list != nullptr && list->time) hold(*list->time);
    auto* input = std::get_if<Input>(&item);
    if (input != nullptr && class_of(input->event.envelope.type) != EventClass::evidence)
      hold(input->event.envelope.time);
  }
}

std::string live_source_of(const Submission& submission) {
  for (const Item& item : submission.items) {
    if (const auto* list = std::get_if<CompleteList>(&item); list != nullptr && !list->time) return list->source;
    const auto* input = std::get_if<Input>(&item);
    if (input != nullptr && is_live(input->arrival)) return input->event.envelope.source;
  }
  return "";
}

}  // namespace

void rebuild_if_out_of_date(Store& store) {
  if (store.indexes_are_current()) return;
  if (const ReadSnapshot snapshot = store.read(); snapshot.rebuild()) {
    spdlog::info("finishing the rebuild of the indexes: {} events left", snapshot.rebuild()->events_left);
    return finish_rebuild(store);
  }
  spdlog::info("the indexes are out of date: rebuilding them");
  rebuild_indexes(store);
}

bool WriterHealth::is_behind() const { return queued_bytes > max_queued_bytes; }

Writer::Writer(Store& store, std::shared_ptr<DurableLog> log, WriterOptions options)
    : store_(store), log_(std::move(log)), options_(std::move(options)) {
  if (!options_.starts_on_interim || !store.read().rebuild()) rebuild_if_out_of_date(store);
  recorder_ = std::make_unique<Recorder>(store, options_.settings);
  note_log_clock(recorder_->clock());
  recorder_->end_live_coverage(std::string{log_->gap_reason()}, Timestamp{});
  try {
    commit_now();
  } catch (const StoreError& failure) {
    if (!log_->can_recover()) throw;
    // Queries can still be answered, and a pruning can make room.
    spdlog::error("a commit failed: {}", failure.what());
    recorder_.reset();
    health_.is_failing = true;
    for (const std::string& source : read_live_sources(store.read())) interrupted_.insert(source);
  }
  mark_writer_failing(store, health_.is_failing);
  thread_ = std::thread{&Writer::run, this};
}

Writer::~Writer() {
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  work_.notify_one();
  thread_.join();
  try {
    if (!recorder_) return;
    recorder_->end_live_coverage(std::string{stopped_reason}, wall_time());
    commit_now();
  } catch (const std::exception& failure) {
    spdlog::error("cannot log the end of coverage: {}", failure.what());
  }
}

void Writer::commit_now() {
  std::optional<Batch> batch = recorder_->seal();
  if (!batch) return;
  log_->commit(*batch);
  recorder_->confirm();
}

void Writer::submit(Submission submission, std::function<void(Outcome)> done) {
  const std::size_t bytes = submission.bytes();
  std::string live_source = live_source_of(submission);
  {
    const std::scoped_lock lock{mutex_};
    health_.queued_bytes += bytes;
    queue_.push_back({std::move(submission), std::move(done), wall_time(), std::move(live_source)});
  }
  work_.notify_one();
}

std::string Writer::cursor(const std::string& key) const { return store_.read().cursor(key); }

WriterHealth Writer::health() const {
  const std::scoped_lock lock{mutex_};
  WriterHealth health = health_;
  if (busy_since_) health.busy_for = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - *busy_since_);
  return health;
}

void Writer::run() {
  std::unique_lock lock{mutex_};
  while (!stopping_ || !queue_.empty()) {
    const auto has_work = [&] { return stopping_ || !queue_.empty() || reload_; };
    work_.wait_for(lock, time_to_next_wakeup(), has_work);
    if (const Instant ready_at = log_->ready_at(); ready_at > std::chrono::steady_clock::now())
      work_.wait_until(lock, ready_at, [&] { return stopping_ || health_.queued_bytes >= bytes_worth_a_commit; });
    // Read under the lock, so that a tick is never later than a submission that is queued behind it.
    const Timestamp now = wall_time();
    std::vector<Job> jobs = std::exchange(queue_, {});
    health_.queued_bytes = 0;
    busy_since_ = std::chrono::steady_clock::now();
    std::optional<std::promise<void>> reload = std::exchange(reload_, std::nullopt);
    lock.unlock();
    report_system_clock();
    std::vector<Job> forgetting;
    const auto job = std::ranges::find_if(jobs, &Submission::forgets_clusters, &Job::submission);
    if (job != jobs.end()) {
      forgetting.push_back(std::move(*job));
      jobs.erase(job);
    }
    if (!refuse_input_if_full(jobs) || !jobs.empty()) commit_together(jobs, now);
    jobs.clear();
    if (!forgetting.empty()) commit_and_reload(std::move(forgetting), now);
    if (reload) reload_now(*reload);
    lock.lock();
    has_stalled_ = std::chrono::steady_clock::now() - *busy_since_ > longest_commit_without_gap;
    busy_since_.reset();
  }
}

void Writer::reload() {
  std::unique_lock lock{mutex_};
  std::future<void> done = reload_.emplace().get_future();
  lock.unlock();
  work_.notify_one();
  done.get();
}

void Writer::replace_recorder() {
  if (!recorder_) throw StoreError("the last commit failed");
  if (writing_.valid()) writing_.get();
  const std::set<std::string> watched = recorder_->watched_sources();
  recorder_.reset();
  rebuild_if_out_of_date(store_);
  recorder_ = std::make_unique<Recorder>(store_, options_.settings, watched);
}

// The submission is judged by what is stored, so no other commit may be under way.
void Writer::commit_and_reload(std::vector<Job> jobs, Timestamp now) {
  try {
    has_stalled_ = false;  // The commit before has logged that.
    if (writing_.valid()) {
      writing_.get();
      recorder_->confirm();
    }
    commit_together(jobs, now);
    jobs.clear();
    replace_recorder();
  } catch (const std::exception& failure) {
    recorder_.reset();
    fail(jobs, failure);
  }
}

void Writer::reload_now(std::promise<void>& done) try {
  replace_recorder();
  done.set_value();
} catch (const std::exception& failure) {
  recorder_.reset();
  std::vector<Job> none;
  fail(none, failure);
  done.set_exception(std::current_exception());
}

Duration Writer::time_to_next_wakeup() {
  if (!recorder_) return retry_after_fault;
  if (has_stalled_) return {};
  const std::optional<Timestamp> tick = recorder_->next_tick();
  return tick ? std::clamp<Duration>(*tick - wall_time(), {}, longest_sleep) : longest_sleep;
}

void Writer::report_system_clock() {
  const Duration error = std::chrono::round<std::chrono::seconds>(system_clock_error());
  if (std::exchange(distrusts_system_clock_, error != Duration{}) == (error != Duration{})) return;
  if (!distrusts_system_clock_) return spdlog::info("this machine's clock can be believed again");
  spdlog::warn("this machine's clock seems to be {} {}: going by {}", format_duration(std::chrono::abs(error)),
               error > Duration{} ? "ahead" : "behind", format_time(wall_time()));
}

// The gap is logged before anything moves the clock, so that it starts at the last event that was stored.
void Writer::recover(Timestamp now) {
  if (store_.is_being_rebuilt()) rebuild_indexes(store_);
  recorder_ = std::make_unique<Recorder>(store_, options_.settings);
  const std::set<std::string> interrupted = [&] {
    const std::scoped_lock lock{mutex_};
    return interrupted_;
  }();
  recorder_->record_outage("poolbook could not store what it received", interrupted, now);
  // Nothing is sent to a server that is not ready, so it needs a write of its own to find that it is again.
  recorder_->record({.items = {Cursor{.key = probe_cursor}}}, now);
}

bool Writer::has_much_queued() const {
  const std::scoped_lock lock{mutex_};
  return health_.queued_bytes >= bytes_worth_a_thread;
}

bool Writer::refuse_input_if_full(std::vector<Job>& jobs) {
  std::vector<Job> refused;
  for (Job& job : std::exchange(jobs, {})) {
    // Nothing may overtake a job that was refused, as it may rest on that one.
    const bool is_admitted =
        job.submission.may_use_reserve || (refused.empty() && store_.database().admits_input(job.submission.bytes()));
    (is_admitted ? jobs : refused).push_back(std::move(job));
  }
  if (refused.empty()) return false;
  writing_ = {};  // Waits for it.
  recorder_.reset();
  fail(refused, StoreError{"cannot write to the store: the disk is full, and the store is being pruned"});
  return true;
}

// A submission that outgrows its memory cannot be taken out of a commit, so the commit is built again without it.
std::vector<Sink::Outcome> Writer::record_all(std::vector<Job>& jobs, Timestamp now) {
  std::size_t bounded_until = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].submission.hold_built) bounded_until = i + 1;
  }
  const bool recovers = !recorder_;
  const std::set<std::string> watched =
      bounded_until != 0 && !recovers ? recorder_->watched_sources() : std::set<std::string>{};
  std::map<std::size_t, std::exception_ptr> refusals;
  while (true) {
    if (recovers) {
      recover(now);
    } else if (has_stalled_) {
      recorder_->record_outage("poolbook was waiting for its disk or its bucket", {}, now);
    }
    std::vector<Outcome> outcomes;
    try {
      for (std::size_t i = 0; i < jobs.size(); ++i) {
        Submission& submission = jobs[i].submission;
        const bool may_be_needed_again = i + 1 < bounded_until;
        outcomes.push_back(
            refusals.contains(i)
                ? refusals[i]
                : record(may_be_needed_again ? Submission{submission} : std::move(submission), jobs[i].received_at));
      }
      return outcomes;
    } catch (const Outgrown& outgrown) {
      refusals[outcomes.size()] = outgrown.refusal;
    }
    if (writing_.valid()) writing_.get();
    recorder_.reset();
    if (!recovers) recorder_ = std::make_unique<Recorder>(store_, options_.settings, watched);
  }
}

// What is built on a commit that then fails, fails with it.
void Writer::commit_together(std::vector<Job>& jobs, Timestamp now) {
  try {
    std::vector<Outcome> outcomes = record_all(jobs, now);
    if (recorder_->next_tick().value_or(Timestamp::max()) <= now) recorder_->tick(now);
    note_log_clock(recorder_->clock());
    if (writing_.valid()) {
      writing_.get();
      recorder_->confirm();
    }
    std::optional<Batch> batch = recorder_->seal();
    if (batch && has_much_queued()) {
      // Copies, so that the jobs can still be failed if no thread can be started. Their submissions are gone.
      writing_ = std::async(std::launch::async, [this, batch = std::move(batch), jobs, outcomes]() mutable {
        write(batch, jobs, outcomes);
      });
      return;
    }
    write(batch, jobs, outcomes);
    recorder_->confirm();
  } catch (const std::exception& failure) {
    spdlog::error("a commit failed: {}", failure.what());
    writing_ = {};  // Waits for it.
    recorder_.reset();
    {
      const std::scoped_lock lock{mutex_};
      ++health_.failed_commits;
    }
    fail(jobs, failure);
  }
}

void Writer::write(std::optional<Batch>& batch, std::vector<Job>& jobs, std::vector<Outcome>& outcomes) {
  try {
    if (batch) log_->commit(*batch);
    if (!batch && !jobs.empty()) log_->check_still_writer();
  } catch (const std::exception& failure) {
    fail(jobs, failure);
    throw;
  }
  count_written(batch.has_value(), jobs, outcomes);
  for (std::size_t i = 0; const Job& job : std::exchange(jobs, {})) job.done(std::move(outcomes[i++]));
}

void Writer::count_written(bool has_batch, const std::vector<Job>& jobs, const std::vector<Outcome>& outcomes) {
  const Timestamp now = wall_time();
  const std::scoped_lock lock{mutex_};
  if (has_batch) {
    ++health_.commits;
    if (std::exchange(health_.is_failing, false)) mark_writer_failing(store_, false);
    interrupted_.clear();
  }
  for (const Job& job : jobs) health_.lag.add(now - job.received_at);
  for (const Outcome& outcome : outcomes) {
    if (const auto* receipt = std::get_if<Receipt>(&outcome)) health_.stored += *receipt;
  }
}

void Writer::fail(std::vector<Job>& jobs, const std::exception& failure) {
  {
    const std::scoped_lock lock{mutex_};
    for (const Job& job : jobs) interrupted_.insert(job.live_source);
    // Before any sender hears of it.
    if (!std::exchange(health_.is_failing, true)) mark_writer_failing(store_, true);
  }
  for (const Job& job : std::exchange(jobs, {})) job.done(std::make_exception_ptr(StoreError{failure.what()}));
}

Sink::Outcome Writer::record(Submission submission, Timestamp received_at) {
  if (submission.is_withdrawn && submission.is_withdrawn())
    return std::make_exception_ptr(StoreError{"what was sent before it could not be stored"});
  try {
    hold_to_present(submission, received_at);
    recorder_->refuse_if_past_is_needed(submission);
  } catch (const InputError&) {
    return std::current_exception();
  } catch (const NotIndexedError& refusal) {
    return std::make_exception_ptr(StoreError{refusal.what()});  // Senders try again after that.
  }
  try {
    return recorder_->record(std::move(submission), received_at);
  } catch (const AllLateError&) {
    return std::current_exception();
  }
}

}  // namespace poolbook
