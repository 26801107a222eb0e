#include "replica/replica.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "model/wall_clock.h"
#include "recorder/blindness.h"
#include "replica/bases.h"
#include "replica/erasable_bucket.h"
#include "replica/failure_detector.h"
#include "replica/follower.h"
#include "replica/move.h"
#include "replica/notes.h"
#include "replica/term.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"

namespace poolbook {
namespace {

constexpr int intervals_between_hole_checks = 300;
constexpr std::chrono::seconds allowance_for_answer{3};  // Beyond this, a bucket that is silent counts as lost.

bool is_of_access(const Item& item) {
  const auto* input = std::get_if<Input>(&item);
  return input != nullptr && name_of(input->event.envelope.type).starts_with("access.");
}

bool is_local_cursor(const Item& item) {
  const auto* cursor = std::get_if<Cursor>(&item);
  return cursor != nullptr && !is_shared_cursor(cursor->key);
}

}  // namespace

std::string_view name_of(ReplicaRole role) {
  static constexpr std::array names{"writer", "standby", "reader"};
  return names.at(static_cast<std::size_t>(role));
}

std::string ReplicaStatus::refusal() const {
  if (!is_reachable) return "nothing can be stored, as the bucket cannot be used: send this again";
  return fmt::format("this process is a {} and stores nothing: send this again, to the writer{}", name_of(role),
                     writer_url.empty() ? "" : " at " + writer_url);
}

Replica::Replica(Store& store, const Signer& signer, ReplicaOptions options)
    : store_(store),
      signer_(signer),
      options_(std::move(options)),
      bucket_(options_.bucket),
      follower_(std::make_unique<Follower>(store, bucket_)),
      status_{.role = options_.read_only ? ReplicaRole::reader : ReplicaRole::standby} {
  rebuild_if_out_of_date(store);
  if (!cache_position(store.read())) become_cache();
  if (options_.lease && !options_.read_only) {
    const std::string id = cache_position(store.read())->id;
    lease_.emplace(*options_.lease, options_.url.empty() ? id : options_.url + ' ' + id, options_.takeover_timeout);
  }
  detector_ = std::make_unique<FailureDetector>(bucket_, lease_ ? &*lease_ : nullptr);
  try {
    follow({});
    signer.check_given_key();
    if (should_take_over()) take_over();
    warn_of_waiting();
  } catch (const BucketError& fault) {
    if (!fault.may_pass) throw;
    note_fault(fault);
  }
  thread_ = std::jthread{[this](const std::stop_token& stop) {
    while (pause(between_steps(), stop)) step(stop);
  }};
}

Replica::~Replica() {
  thread_ = {};
  term_.reset();
}

Duration Replica::between_steps() const { return std::min(options_.interval, options_.takeover_timeout / 12); }

void Replica::become_cache() {
  if (store_.read().head().seq == Sequence{}) return start_cache(store_, bucket_, options_.history_since);
  if (options_.read_only) {
    throw StoreError(
        fmt::format("{} holds a log of its own: a reader needs an empty directory", store_.directory().string()));
  }
  bucket_.prove_conditional_writes();
  move_into_bucket(store_, bucket_, signer_, {.url = options_.url, .timeout = options_.takeover_timeout});
}

void Replica::warn_of_waiting() const {
  const std::optional<Segment>& last = follower_->last();
  if (!last && options_.read_only) spdlog::warn("{} holds no log yet: waiting for a writer", bucket_.url());
  if (last && last->is_moving)
    spdlog::warn("a store has not finished moving into {}: nothing is recorded until it has", bucket_.url());
}

void Replica::step(const std::stop_token& stop) try {
  if (term_ && term_->failure().empty() && !must_fetch_again()) {
    const Instant confirmed_at = term_->maintain();
    const std::scoped_lock lock{mutex_};
    current_at_ = confirmed_at;
    status_.is_reachable = true;
    status_.fault.clear();
    status_.signing_fails = term_->signing_fails();
    return;
  }
  end_term();
  follow(stop);
  if (!stop.stop_requested() && should_take_over()) take_over();
} catch (const std::exception& fault) {
  note_fault(fault);
  detector_->restart();
}

// This is also true if an earlier fetch was interrupted.
bool Replica::must_fetch_again() const {
  const ReadSnapshot snapshot = store_.read();
  return is_erasure_due(snapshot, ErasureStep::applied) || !cache_position(snapshot) || !store_.indexes_are_current();
}

// An erasure has rewritten the bucket, and the cache has the events as they were.
void Replica::fetch_again() {
  spdlog::info("an erasure has altered the log in {}: fetching it again", bucket_.url());
  {
    const std::scoped_lock lock{mutex_};
    status_.fault = "the log is being fetched again after an erasure";
  }
  const std::scoped_lock maintenance{store_.maintenance()};
  follower_ = std::make_unique<Follower>(store_, bucket_);
  const Sequence rewritten = last_erasure(store_.read(), ErasureStep::rewritten);
  // It goes on answering for as far back as it did.
  if (store_.indexes_are_current()) history_since_ = store_.read().floor().clock;
  start_cache(store_, bucket_, history_since_, rewritten);
}

std::unique_ptr<ErasableLog> Replica::erasable_log() {
  return std::make_unique<ErasableBucket>(bucket_, store_, *this, signer_);
}

void Replica::follow(const std::stop_token& stop) {
  if (!options_.read_only && !has_proved_bucket_) {
    bucket_.prove_conditional_writes();
    has_proved_bucket_ = true;
  }
  const Instant asked_at = std::chrono::steady_clock::now();
  bool has_new_segments = !must_fetch_again() && follower_->catch_up(stop);
  while (must_fetch_again()) {
    fetch_again();
    has_new_segments = follower_->catch_up(stop);
  }
  const Instant now = std::chrono::steady_clock::now();
  const bool has_hung = now - asked_at > options_.takeover_timeout / 2;  // Then it may have held up the writer too.
  if (has_new_segments || has_hung) detector_->restart();
  if (now >= check_for_hole_at_) {
    bucket_.check_for_hole(cache_position(store_.read())->segment.number);
    check_for_hole_at_ = now + intervals_between_hole_checks * options_.interval;
  }
  const std::optional<Segment>& last = follower_->last();
  const bool has_writer = last && !last->resigns;
  if (has_new_segments && last) detector_->note_write(last->written_at, asked_at_);
  if (has_writer) detector_->listen(last->author.timeout);
  note_log_clock(store_.read().head().clock);
  const std::scoped_lock lock{mutex_};
  asked_at_ = asked_at;
  writer_wrote_at_ = has_writer ? detector_->wrote_at() : Instant::min();
  writer_timeout_ = has_writer ? last->author.timeout : Duration{};
  if (!status_.fault.empty()) spdlog::info("following {} again", bucket_.url());
  const bool is_other_writer = last && !last->resigns && last->author.id != cache_position(store_.read())->id;
  status_ = {.role = status_.role, .writer_url = is_other_writer ? printable(last->author.url) : ""};
  current_at_ = now;
}

bool Replica::should_take_over() {
  if (options_.read_only) return false;
  const std::optional<Segment>& last = follower_->last();
  if (last && last->is_moving) return false;
  // A directory has one process at a time, so the one that wrote from this has gone.
  if (!last || last->resigns || last->author.id == cache_position(store_.read())->id) return true;
  return options_.takes_over_at_once || detector_->has_timed_out(last->author.timeout);
}

void Replica::take_over() {
  bucket_.check_for_hole(cache_position(store_.read())->segment.number);  // To fill one would fork the log.
  follower_ = std::make_unique<Follower>(store_, bucket_);
  try {
    auto term = std::make_unique<Term>(store_, bucket_, signer_, lease_ ? &*lease_ : nullptr, options_);
    spdlog::info("this process is now the writer of {}", bucket_.url());
    const std::scoped_lock lock{mutex_};
    term_ = std::move(term);
    status_ = {.role = ReplicaRole::writer, .writer_url = options_.url};
    current_at_ = std::chrono::steady_clock::now();
    writer_wrote_at_ = Instant::min();
  } catch (const Deposed&) {
    spdlog::info("another process was quicker to become the writer");
  }
}

void Replica::end_term() {
  std::unique_lock lock{mutex_};
  std::unique_ptr<Term> ended = std::move(term_);
  if (!ended) return;
  status_.role = ReplicaRole::standby;
  status_.writer_url.clear();
  lock.unlock();
  if (!ended->failure().empty()) spdlog::warn("this process is no longer the writer: {}", ended->failure());
  if (!ended->was_deposed()) return;
  ended.reset();
  // The other may run on a copy of this directory, and each would take the other's segments for its own last ones.
  give_cache_new_id(store_);
}

void Replica::note_fault(const std::exception& fault) {
  const std::scoped_lock lock{mutex_};
  if (status_.fault.empty()) spdlog::error("{}", fault.what());
  status_.fault = fault.what();
  status_.is_reachable = dynamic_cast<const BucketError*>(&fault) == nullptr;
}

void Replica::submit(Submission submission, std::function<void(Outcome)> done) {
  if (const std::scoped_lock lock{mutex_}; term_ && status_.is_reachable)
    return term_->writer().submit(std::move(submission), std::move(done));
  Outcome outcome;
  try {
    outcome = store_without_writer(submission);
  } catch (const std::exception&) {
    outcome = std::current_exception();
  }
  done(std::move(outcome));
}

// The two things that need no writer: pruning this cache, and putting on record who read from it.
Receipt Replica::store_without_writer(const Submission& submission) {
  const std::vector<Item>& items = submission.items;
  const ReplicaStatus now = status();
  if (!items.empty() && std::ranges::all_of(items, is_local_cursor)) {
    Batch batch = store_.batch();
    for (const Item& item : items) put_cursor(batch, std::get<Cursor>(item));
    store_.commit(batch);
  } else if (!items.empty() && std::ranges::all_of(items, is_of_access) && now.is_reachable) {
    leave_access_note(bucket_, items);
  } else {
    throw StoreError(now.refusal());
  }
  return {};
}

ReplicaStatus Replica::status() const {
  const std::scoped_lock lock{mutex_};
  ReplicaStatus status = status_;
  status.lag = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - current_at_);
  status.requests = bucket_.requests();
  return status;
}

std::optional<Blindness> Replica::blindness(const ReadSnapshot& snapshot) const {
  const Instant now = std::chrono::steady_clock::now();
  const std::scoped_lock lock{mutex_};
  if (!status_.is_reachable) return blind_to_all(snapshot, "the bucket cannot be reached");
  if (!status_.fault.empty()) return blind_to_all(snapshot, "the log in the bucket cannot be followed");
  // A writer with nothing to log touches the bucket only for its keepalive.
  const Duration between_contacts = between_steps() + (term_ ? options_.takeover_timeout / 3 : Duration{});
  if (now > current_at_ + between_contacts + allowance_for_answer)
    return blind_to_all(snapshot, "this process is waiting for the bucket");
  if (term_ || now <= writer_wrote_at_ + writer_timeout_ / 2 + allowance_for_answer) return std::nullopt;
  return blind_to_live(snapshot, "the writer has gone silent");
}

Instant Replica::complete_until(const ReadSnapshot& snapshot) const {
  const bool has_live_sources = !read_live_sources(snapshot).empty();
  const std::scoped_lock lock{mutex_};
  return has_live_sources ? std::min(asked_at_, writer_wrote_at_) : asked_at_;
}

std::optional<WriterHealth> Replica::writer_health() const {
  const std::scoped_lock lock{mutex_};
  return term_ ? std::optional{term_->writer().health()} : std::nullopt;
}

}  // namespace poolbook
