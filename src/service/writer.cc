#include "service/writer.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "model/limits.h"
#include "service/recorder.h"
#include "store/cache.h"

namespace poolbook {
namespace {

constexpr std::size_t max_queued_bytes = 2 * max_request_bytes;
constexpr std::size_t bytes_worth_a_commit = 4 * mebibyte;  // However soon after the last.
constexpr std::chrono::seconds retry_after_fault{5};
constexpr const char* probe_cursor = "write probe";

void refuse_future(const Submission& submission, Timestamp now) {
  for (const Item& item : submission.items) {
    Timestamp time;
    if (const auto* census = std::get_if<Census>(&item)) time = census->time.value_or(time);
    if (const auto* input = std::get_if<Input>(&item)) time = input->event.envelope.time;
    if (time > now + max_time_ahead) {
      throw InputError(fmt::format("state dated {} is more than {} ahead of the server's clock", format_time(time),
                                   format_duration(max_time_ahead)));
    }
  }
}

}  // namespace

bool WriterHealth::is_behind() const { return queued_bytes > max_queued_bytes; }

Writer::Writer(Store& store, WriterOptions options) : store_(store), options_(std::move(options)) {
  if (const auto cache = cache_position(store.read()); cache && !options_.commit) {
    throw StoreError(fmt::format(
        "{0} is a cache of {1}, and to write to it alone would fork the log: write through 'serve --bucket {1}'",
        store.directory().string(), cache->bucket));
  }
  if (!options_.commit) options_.commit = [&store](Batch& batch) { store.commit(batch); };
  if (!store.indexes_are_current()) {
    spdlog::info("the indexes are out of date: rebuilding them");
    rebuild_indexes(store);
  }
  recorder_ = std::make_unique<Recorder>(store, options_.settings);
  recorder_->end_live_coverage(options_.gap_reason, Timestamp{});
  commit_now();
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
    recorder_->end_live_coverage("poolbook was stopped", wall_time());
    commit_now();
  } catch (const std::exception& failure) {
    spdlog::error("cannot log the end of coverage: {}", failure.what());
  }
}

void Writer::commit_now() {
  std::optional<Batch> batch = recorder_->seal();
  if (!batch) return;
  options_.commit(*batch);
  recorder_->confirm();
}

void Writer::submit(Submission submission, std::function<void(Outcome)> done) {
  const std::size_t bytes = submission.bytes();
  {
    const std::scoped_lock lock{mutex_};
    health_.queued_bytes += bytes;
    queue_.push_back({std::move(submission), std::move(done), wall_time()});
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
    const auto has_work = [&] { return stopping_ || !queue_.empty(); };
    if (const std::optional<Timestamp> wake = recorder_ ? recorder_->next_tick() : wall_time() + retry_after_fault) {
      work_.wait_until(lock, *wake, has_work);
    } else {
      work_.wait(lock, has_work);
    }
    if (options_.ready_at)
      work_.wait_until(lock, options_.ready_at(),
                       [&] { return stopping_ || health_.queued_bytes >= bytes_worth_a_commit; });
    // Read under the lock, so that a tick is never later than a submission that is queued behind it.
    const Timestamp now = wall_time();
    std::vector<Job> jobs = std::exchange(queue_, {});
    health_.queued_bytes = 0;
    busy_since_ = std::chrono::steady_clock::now();
    lock.unlock();
    commit_together(jobs, now);
    jobs.clear();
    lock.lock();
    busy_since_.reset();
  }
}

bool Writer::has_queued() const {
  const std::scoped_lock lock{mutex_};
  return !queue_.empty();
}

// What is built on a commit that then fails, fails with it.
void Writer::commit_together(std::vector<Job>& jobs, Timestamp now) {
  std::vector<Outcome> outcomes;
  try {
    if (!recorder_) {
      recorder_ = std::make_unique<Recorder>(store_, options_.settings);
      // Nothing is sent to a server that is not ready, so it needs a write of its own to find that it is again.
      recorder_->record({.items = {Cursor{.key = probe_cursor}}}, now);
    }
    for (Job& job : jobs) outcomes.push_back(record(job));
    if (recorder_->next_tick().value_or(Timestamp::max()) <= now) recorder_->tick(now);
    if (writing_.valid()) {
      writing_.get();
      recorder_->confirm();
    }
    std::optional<Batch> batch = recorder_->seal();
    if (batch && has_queued()) {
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
    count_failure();
    fail(jobs, failure);
  }
}

void Writer::write(std::optional<Batch>& batch, std::vector<Job>& jobs, std::vector<Outcome>& outcomes) {
  try {
    if (batch) options_.commit(*batch);
    if (!batch && !jobs.empty() && options_.check_current) options_.check_current();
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
    health_.is_failing = false;
  }
  for (const Job& job : jobs) health_.lag.add(now - job.received_at);
  for (const Outcome& outcome : outcomes) {
    if (const auto* receipt = std::get_if<Receipt>(&outcome)) health_.stored += *receipt;
  }
}

void Writer::count_failure() {
  const std::scoped_lock lock{mutex_};
  ++health_.failed_commits;
  health_.is_failing = true;
}

void Writer::fail(std::vector<Job>& jobs, const std::exception& failure) {
  for (const Job& job : std::exchange(jobs, {})) job.done(std::make_exception_ptr(StoreError{failure.what()}));
}

Sink::Outcome Writer::record(Job& job) {
  if (job.submission.is_withdrawn && job.submission.is_withdrawn())
    return std::make_exception_ptr(StoreError{"what was sent before it could not be stored"});
  try {
    if (options_.refuse_future) refuse_future(job.submission, job.received_at);
  } catch (const InputError&) {
    return std::current_exception();
  }
  try {
    return recorder_->record(std::move(job.submission), job.received_at);
  } catch (const AllLateError&) {
    return std::current_exception();
  }
}

}  // namespace poolbook
