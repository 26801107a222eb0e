#include "replica/replica.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "model/wall_clock.h"
#include "recorder/blindness.h"
#include "recorder/interim.h"
#include "replica/bases.h"
#include "replica/erasable_bucket.h"
#include "replica/follower.h"
#include "replica/move.h"
#include "replica/notes.h"
#include "replica/takeover_machine.h"
#include "replica/term.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"

namespace poolbook {
namespace {

Clocks read_clocks() { return {std::chrono::steady_clock::now(), wall_time()}; }

bool is_of_access(const Item& item) {
  const auto* input = std::get_if<Input>(&item);
  return input != nullptr && name_of(input->event.envelope.type).starts_with("access.");
}

bool is_local_cursor(const Item& item) {
  const auto* cursor = std::get_if<Cursor>(&item);
  return cursor != nullptr && !is_shared_cursor(cursor->key);
}

// A fetch that was interrupted leaves none.
bool has_usable_indexes(const Store& cache) { return cache.read().rebuild() || cache.indexes_are_current(); }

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
  if (!cache_position(store.read()) || !has_usable_indexes(store)) rebuild_if_out_of_date(store);
  if (!cache_position(store.read())) become_cache();
  if (options_.lease && !options_.read_only) {
    const std::string id = cache_position(store.read())->id;
    lease_.emplace(*options_.lease, options_.url.empty() ? id : options_.url + ' ' + id, options_.takeover_timeout);
  }
  machine_ =
      std::make_unique<TakeoverMachine>(TakeoverMachine::Settings{options_.read_only, options_.takes_over_at_once,
                                                                  options_.interval, options_.takeover_timeout},
                                        std::chrono::steady_clock::now());
  try {
    TakeoverStep step = begin_round();
    while (step != TakeoverStep::rest && step != TakeoverStep::claim) step = take(step);
    signer.check_given_key();
    while (step != TakeoverStep::rest) step = take(step);
    warn_of_waiting();
  } catch (const BucketError& fault) {
    if (!fault.may_pass) throw;
    note_fault(fault);
  }
  rebuild_.emplace(store, [this](const std::stop_token& stop) { change_over_to_rebuilt_indexes(stop); });
  thread_ = std::jthread{[this](const std::stop_token& stop) {
    while (pause(machine_->between_rounds(), stop)) run_round(stop);
  }};
}

Replica::~Replica() {
  thread_ = {};
  rebuild_.reset();
  try {
    std::unique_lock lock{mutex_};
    TakeoverStep step = machine_->begin_last_round(read_clocks());
    status_.fault.clear();
    lock.unlock();
    while (step != TakeoverStep::rest) step = take(step);
  } catch (const std::exception& fault) {
    spdlog::error("cannot hand over, so a standby will wait: {}", fault.what());
  }
}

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

void Replica::run_round(const std::stop_token& stop) try {
  const std::scoped_lock round{round_};
  for (TakeoverStep step = begin_round(); step != TakeoverStep::rest;) step = take(step, stop);
} catch (const std::exception& fault) {
  note_fault(fault);
}

TakeoverStep Replica::begin_round() {
  const TermStatus term = term_ ? segments_->status() : TermStatus{};
  const bool is_outdated = term_ && must_fetch_again();
  const std::scoped_lock lock{mutex_};
  return machine_->begin_round(term, is_outdated, read_clocks());
}

// A fault is over once a round has come through.
template <class Result>
TakeoverStep Replica::report(const Result& result) {
  const std::scoped_lock lock{mutex_};
  const TakeoverStep next = machine_->on(result, read_clocks());
  if (next != TakeoverStep::rest && next != TakeoverStep::claim) return next;
  if (!status_.fault.empty() && !term_) spdlog::info("following {} again", bucket_.url());
  status_.fault.clear();
  status_.is_reachable = true;
  return next;
}

TakeoverStep Replica::take(TakeoverStep step, const std::stop_token& stop) {
  switch (step) {
    case TakeoverStep::prove_bucket: bucket_.prove_conditional_writes(); break;
    case TakeoverStep::catch_up: return catch_up(stop);
    case TakeoverStep::check_for_hole: bucket_.check_for_hole(cache_position(store_.read())->segment.number); break;
    case TakeoverStep::read_keepalive: return report(TakeoverMachine::KeepaliveRead{bucket_.keepalive()});
    case TakeoverStep::claim: return claim();
    case TakeoverStep::start_writing: return start_writing();
    case TakeoverStep::publish_checkpoint: {
      term_->publish_checkpoint();
      const std::scoped_lock lock{mutex_};
      status_.signing_fails = term_->signing_fails();
      break;
    }
    case TakeoverStep::check_still_writer: segments_->check_still_writer(); break;
    case TakeoverStep::renew_lease:
      if (lease_) lease_->allow_renewal();
      break;
    case TakeoverStep::write_keepalive: bucket_.write_keepalive(keepalive_text(wall_time(), options_.url)); break;
    case TakeoverStep::stop_writing: return stop_writing();
    case TakeoverStep::resign: segments_->resign(); break;
    case TakeoverStep::change_id: give_cache_new_id(store_); break;
    case TakeoverStep::rest: return step;
  }
  return report(TakeoverMachine::Done{});
}

bool Replica::must_fetch_again() const {
  const ReadSnapshot snapshot = store_.read();
  return is_erasure_due(snapshot, ErasureStep::applied) || follower_->is_overtaken() || !cache_position(snapshot) ||
         !has_usable_indexes(store_);
}

void Replica::fetch_again() {
  std::string_view cause = "the last fetch was interrupted";
  if (is_erasure_due(store_.read(), ErasureStep::applied)) cause = "an erasure has altered it";
  if (follower_->is_overtaken()) cause = "the bucket has pruned events that this cache had not fetched";
  spdlog::info("fetching the log in {} again, as {}", bucket_.url(), cause);
  {
    const std::scoped_lock lock{mutex_};
    status_.fault = fmt::format("the log is being fetched again, as {}", cause);
  }
  rebuild_.reset();
  const std::scoped_lock maintenance{store_.maintenance()};
  // After an erasure it goes on answering for as far back as it did.
  if (!follower_->is_overtaken() && has_usable_indexes(store_))
    history_since_ = store_.read().without_interim().floor().clock;
  follower_ = std::make_unique<Follower>(store_, bucket_);
  const Sequence rewritten = last_erasure(store_.read(), ErasureStep::rewritten);
  start_cache(store_, bucket_, history_since_, rewritten);
}

void Replica::change_over_to_rebuilt_indexes(const std::stop_token& stop) {
  // A round may be waiting for this thread to end.
  std::unique_lock round{round_, std::defer_lock};
  while (!round.try_lock()) {
    if (!pause(std::chrono::milliseconds{5}, stop)) return;
  }
  if (term_) return term_->writer().reload();
  follower_ = std::make_unique<Follower>(store_, bucket_);  // What it remembers is of the interim indexes.
  finish_rebuild(store_);
}

std::unique_ptr<ErasableLog> Replica::erasable_log() {
  return std::make_unique<ErasableBucket>(bucket_, store_, *this, signer_);
}

TakeoverStep Replica::catch_up(const std::stop_token& stop) {
  TakeoverMachine::CaughtUp caught_up{.has_new_segments = !must_fetch_again() && follower_->catch_up(stop)};
  while (must_fetch_again()) {
    fetch_again();
    caught_up.has_new_segments = follower_->catch_up(stop);
  }
  if (stop.stop_requested()) return TakeoverStep::rest;
  note_log_clock(store_.read().head().clock);
  if (lease_) caught_up.lease_heard_at = lease_->heard_at();
  if (const std::optional<Segment>& last = follower_->last()) {
    const bool is_own = last->author.id == cache_position(store_.read())->id;
    caught_up.last = TakeoverMachine::LastSegment{.is_own = is_own,
                                                  .resigns = last->resigns,
                                                  .is_moving = last->is_moving,
                                                  .written_at = last->written_at,
                                                  .timeout = last->author.timeout};
    const std::scoped_lock lock{mutex_};
    status_.writer_url = is_own || last->resigns ? "" : printable(last->author.url);
  }
  return report(caught_up);
}

TakeoverStep Replica::claim() try {
  follower_ = std::make_unique<Follower>(store_, bucket_);  // What it remembers is stale once we append.
  const Author author{cache_position(store_.read())->id, options_.url, options_.takeover_timeout};
  segments_ = std::make_shared<SegmentWriter>(store_, bucket_, author, options_.interval);
  return report(TakeoverMachine::Claimed{.has_won = true});
} catch (const Deposed&) {
  spdlog::info("another process was quicker to become the writer");
  return report(TakeoverMachine::Claimed{.has_won = false});
}

TakeoverStep Replica::start_writing() try {
  auto term = std::make_unique<Term>(store_, bucket_, signer_, segments_, options_);
  spdlog::info("this process is now the writer of {}", bucket_.url());
  const std::scoped_lock lock{mutex_};
  term_ = std::move(term);
  status_ = {.role = ReplicaRole::writer, .writer_url = options_.url};
  return machine_->on(TakeoverMachine::Done{}, read_clocks());
} catch (const Deposed& fault) {
  spdlog::info("{}", fault.what());
  return report(TakeoverMachine::Failed{});
}

TakeoverStep Replica::stop_writing() {
  std::unique_lock lock{mutex_};
  std::unique_ptr<Term> ended = std::move(term_);
  status_.role = ReplicaRole::standby;
  status_.writer_url.clear();
  status_.signing_fails = false;
  lock.unlock();
  if (const std::string failure = segments_->status().failure; ended && !failure.empty())
    spdlog::warn("this process is no longer the writer: {}", failure);
  ended.reset();
  return report(TakeoverMachine::Stopped{segments_->status()});
}

void Replica::note_fault(const std::exception& fault) {
  const std::scoped_lock lock{mutex_};
  if (status_.fault.empty()) spdlog::error("{}", fault.what());
  status_.fault = fault.what();
  status_.is_reachable = dynamic_cast<const BucketError*>(&fault) == nullptr;
  (void)machine_->on(TakeoverMachine::Failed{}, read_clocks());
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
  status.lag = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - machine_->current_at());
  status.requests = bucket_.requests();
  return status;
}

std::optional<Blindness> Replica::blindness(const ReadSnapshot& snapshot) const {
  const Instant now = std::chrono::steady_clock::now();
  const std::scoped_lock lock{mutex_};
  if (!status_.is_reachable) return blind_to_all(snapshot, "the bucket cannot be reached");
  if (!status_.fault.empty()) return blind_to_all(snapshot, "the log in the bucket cannot be followed");
  if (machine_->is_waiting_for_bucket(now)) return blind_to_all(snapshot, "this process is waiting for the bucket");
  if (!machine_->misses_writer(now)) return std::nullopt;
  return blind_to_live(snapshot, "the writer has gone silent");
}

Instant Replica::complete_until(const ReadSnapshot& snapshot) const {
  const bool has_live_sources = !read_live_sources(snapshot).empty();
  const std::scoped_lock lock{mutex_};
  return has_live_sources ? std::min(machine_->asked_at(), machine_->writer_wrote_at()) : machine_->asked_at();
}

std::optional<WriterHealth> Replica::writer_health() const {
  const std::scoped_lock lock{mutex_};
  return term_ ? std::optional{term_->writer().health()} : std::nullopt;
}

}  // namespace poolbook
