#include "takeover/process.h"

#include <utility>

namespace poolbook::simulation {

using namespace std::chrono_literals;

Process::Process(World& world, TakeoverMachine::Settings settings, bool has_lease)
    : disk{.id = world.unique()},
      world_(world),
      settings_(settings),
      has_lease_(has_lease),
      clock_rate_(1 + greatest_drift * (static_cast<double>(world.below(201)) / 100 - 1)),
      steady_offset_(world.up_to(24h)),
      wall_offset_(std::chrono::years{56} + world.up_to(world.chance(50) ? 1s : 48h)) {}

Clocks Process::clocks() const {
  const auto counted = std::chrono::duration_cast<Duration>(world_.now() * clock_rate_);
  return {Instant{counted + steady_offset_}, Timestamp{counted + wall_offset_}};
}

void Process::start() {
  if (is_running()) return;
  machine_.emplace(settings_, clocks().steady);
  later({}, [this] { begin_round(); });
}

void Process::crash() {
  ++life_;
  machine_.reset();
  term_.reset();
  guard_ = {};
  takes_writes_ = is_serving_ = is_committing_ = is_stopping_ = is_in_last_round_ = false;
  lease_heard_at_ = {};
  lease_seen_at_.reset();
}

void Process::pause(Duration time, bool stops_clock) {
  if (world_.now() < paused_until_) return;
  paused_until_ = world_.now() + time;
  if (!stops_clock) return;
  world_.after(time - 1us,
               [this, time] { steady_offset_ -= std::chrono::duration_cast<Duration>((time - 1us) * clock_rate_); });
}

void Process::pause_before_upload(Duration time) {
  pause_before_upload_ = time;
  world_.after(2s, [this] { pause_before_upload_ = {}; });
}

void Process::later(Duration delay, Task task) {
  world_.after(delay, [this, life = life_, task = std::move(task)] {
    if (life != life_) return;
    if (world_.now() < paused_until_) return later(paused_until_ - world_.now(), task);
    task();
  });
}

void Process::once(std::function<bool()> is_ready, Task task) {
  if (is_ready()) return task();
  later(30ms, [this, is_ready = std::move(is_ready), task = std::move(task)] { once(is_ready, task); });
}

// A process can be paused or killed between deciding on a request and sending it.
template <class Result>
void Process::ask(std::function<Result()> serve, std::function<void(std::optional<Result>)> then) {
  later(world_.up_to(5ms), [this, serve = std::move(serve), then = std::move(then)] {
    const auto answer = std::make_shared<std::optional<Result>>();
    world_.send(
        world_.now() < cut_off_until_, [answer, serve] { answer->emplace(serve()); },
        [this, life = life_, answer, then](bool is_answered) {
          if (life == life_) later({}, [=] { then(is_answered ? *answer : std::nullopt); });
        });
  });
}

void Process::tell(const Task& serve, const Then& then) {
  ask<bool>([serve] { return serve(), true; }, [then](std::optional<bool> answer) { then(answer.has_value()); });
}

void Process::guard(GuardedRequest request, SegmentGuard::Step step) {
  switch (step) {
    case SegmentGuard::Step::ask_own_object:
      return request.ask_own_object([this, request](bool is_answered) {
        is_answered ? guard(request, SegmentGuard::on_answered()) : request.fail();
      });
    case SegmentGuard::Step::read_token:
      return ask<std::string>([this] { return world_.change_token; },
                              [this, request](const std::optional<std::string>& token) mutable {
                                if (!token) return request.fail();
                                request.token = *token;
                                guard(request, guard_.on_token(request.number, *token));
                              });
    case SegmentGuard::Step::look_up_merged:
      return ask<std::uint64_t>([this] { return world_.last_merged; },
                                [this, request](std::optional<std::uint64_t> last) {
                                  if (!last) return request.fail();
                                  guard_.note_merged(*last);
                                  guard(request, guard_.on_looked_up(request.number, request.token));
                                });
    case SegmentGuard::Step::own_object_counts: return request.go_by_own_object(request.token);
    case SegmentGuard::Step::merged_object_counts: return request.go_by_merged_object();
  }
}

template <class Result>
void Process::report(const Result& result) {
  take(machine_->on(result, clocks()));
}

void Process::report_done(bool has_succeeded) {
  has_succeeded ? report(TakeoverMachine::Done{}) : report(TakeoverMachine::Failed{});
}

void Process::begin_round() {
  keepalive_age_.reset();
  is_in_last_round_ = is_stopping_;
  take(is_stopping_ ? machine_->begin_last_round(clocks())
                    : machine_->begin_round(term_ ? term_->status() : TermStatus{}, must_fetch_again_, clocks()));
}

void Process::take(TakeoverStep step) {
  const Then done = [this](bool has_succeeded) { report_done(has_succeeded); };
  switch (step) {
    case TakeoverStep::prove_bucket: return tell([] {}, done);
    case TakeoverStep::check_for_hole: return check_for_hole(done);
    case TakeoverStep::catch_up:
      if (std::exchange(must_fetch_again_, false)) disk = {.id = world_.unique()};
      return catch_up(false);
    case TakeoverStep::read_keepalive: return read_keepalive();
    case TakeoverStep::claim: return claim();
    case TakeoverStep::start_writing:
      if (disk_fails()) return done(false);
      return append(Segment::Kind::commit, [this, done](bool is_stored) { done(takes_writes_ = is_stored); });
    case TakeoverStep::publish_checkpoint:
      return std::exchange(has_checkpoint_, false) ? append(Segment::Kind::commit, done) : done(true);
    case TakeoverStep::check_still_writer: return check_still_writer(done);
    case TakeoverStep::renew_lease:
      if (has_lease_) lease_renewals_seen_ = ++world_.lease_renewals;
      return done(true);
    case TakeoverStep::write_keepalive:
      return tell(
          [this, text = keepalive_text(clocks().wall, std::to_string(disk.id))] {
            world_.keepalive = text;
            world_.keepalive_at = world_.now();
          },
          done);
    case TakeoverStep::stop_writing: return stop_writing();
    case TakeoverStep::resign: ++world_.tally["resignations"]; return append(Segment::Kind::resignation, done);
    case TakeoverStep::change_id:
      if (disk_fails()) return done(false);
      disk.id = world_.unique();
      return done(true);
    case TakeoverStep::rest:
      if (is_in_last_round_) return crash();
      return later(machine_->between_rounds(), [this] { begin_round(); });
  }
}

void Process::catch_up(bool has_new_segments) {
  using Run = std::vector<Segment>;
  const std::uint64_t first = disk.cache.size() + 1;
  const auto run = std::make_shared<Run>();
  const auto read_own = [this, first, run] {
    run->clear();
    while (const std::optional<Segment> next = world_.get(first + run->size())) run->push_back(*next);
  };
  const auto read_merged = [this, first] {
    if (first < world_.first_kept) return Run{};
    const auto log = world_.log.begin();
    return Run(log + static_cast<std::ptrdiff_t>(first - 1), log + static_cast<std::ptrdiff_t>(world_.last_merged));
  };
  const Task fail = [this] { report(TakeoverMachine::Failed{}); };
  const auto take_merged = [=, this](const std::optional<Run>& merged) {
    if (!merged) return fail();
    if (!merged->empty()) return take_segments(*merged, has_new_segments);
    // The base that the log starts from stands for all that came before it.
    ++world_.tally["caches started from a base"];
    const auto log = world_.log.begin();
    disk = {world_.unique(), Run(log, log + static_cast<std::ptrdiff_t>(world_.first_kept - 1))};
    catch_up(true);
  };
  guard({.number = first,
         .ask_own_object = [=, this](const Then& then) { tell(read_own, then); },
         .go_by_own_object = [=, this](const std::string& /*token*/) { take_segments(*run, has_new_segments); },
         .go_by_merged_object = [=, this] { ask<Run>(read_merged, take_merged); },
         .fail = fail},
        guard_.begin(first));
}

void Process::take_segments(const std::vector<Segment>& run, bool has_new_segments) {
  const auto is_broken = [](const Segment& one, const Segment& next) { return next.previous_hash != one.hash; };
  if (std::ranges::adjacent_find(run, is_broken) != run.end()) return report(TakeoverMachine::Failed{});
  for (const Segment& segment : run) add_to_cache(segment);
  if (!run.empty()) return catch_up(true);
  if (has_lease_ && std::exchange(lease_renewals_seen_, world_.lease_renewals) != world_.lease_renewals) {
    lease_heard_at_ = clocks().steady;
    lease_seen_at_ = world_.now();
  }
  TakeoverMachine::CaughtUp caught_up{.has_new_segments = has_new_segments, .lease_heard_at = lease_heard_at_};
  if (!disk.cache.empty()) {
    const Segment& last = disk.cache.back();
    caught_up.last = TakeoverMachine::LastSegment{.is_own = last.author == disk.id,
                                                  .resigns = last.kind == Segment::Kind::resignation,
                                                  .written_at = last.written_at,
                                                  .timeout = last.timeout};
  }
  report(caught_up);
}

void Process::check_for_hole(const Then& then) {
  const std::uint64_t next = disk.cache.size() + 1;
  const auto is_gap_listed = [this, next] {
    const auto later = world_.objects.lower_bound(next);
    return later != world_.objects.end() && later->first != next;
  };
  ask<bool>(is_gap_listed, [=, this](std::optional<bool> has_gap) {
    if (!has_gap || !*has_gap) return then(has_gap.has_value());
    const auto exists = std::make_shared<bool>();
    const Task look = [=, this] { *exists = world_.get(next).has_value(); };
    guard({.number = next,
           .ask_own_object = [=, this](const Then& answered) { tell(look, answered); },
           .go_by_own_object =
               [=, this](const std::string& /*token*/) {
                 if (!*exists) ++world_.tally["holes found"];
                 then(*exists);
               },
           .go_by_merged_object = [=, this] { then(next >= world_.first_kept); },
           .fail = [=] { then(false); }},
          guard_.begin(next));
  });
}

void Process::claim() {
  check_claim_is_justified();
  term_.emplace(disk.cache.size(), settings_.interval);
  term_id_ = world_.unique();
  append(Segment::Kind::claim, [this](bool has_won) {
    if (!has_won && !term_->status().is_fenced) return report(TakeoverMachine::Failed{});
    ++world_.tally[has_won ? "claims won" : "claims lost"];
    if (!has_won) return report(TakeoverMachine::Claimed{false});
    change_token([this](bool is_changed) {
      is_changed ? report(TakeoverMachine::Claimed{true}) : report(TakeoverMachine::Failed{});
    });
  });
}

void Process::change_token(const Then& then) {
  tell([this, token = std::to_string(world_.unique())] { world_.change_token = token; }, then);
}

void Process::look_for_later(std::uint64_t own, const std::string& token,
                             const std::function<void(std::optional<bool>)>& then) {
  if (!guard_.must_look_for_later(token)) return then(false);
  ask<bool>([=, this] { return world_.objects.upper_bound(own) != world_.objects.end(); },
            [=, this](std::optional<bool> has_later) {
              if (has_later == false) guard_.note_own_segment_is_last(token);
              then(has_later);
            });
}

void Process::read_keepalive() {
  using Reading = std::pair<std::string, Duration>;
  ask<Reading>([this] { return Reading{world_.keepalive, world_.now() - world_.keepalive_at}; },
               [this](const std::optional<Reading>& reading) {
                 if (!reading) return report(TakeoverMachine::Failed{});
                 keepalive_age_ = reading->second;
                 report(TakeoverMachine::KeepaliveRead{reading->first});
               });
}

// The writer must have been silent in true time, whatever any wall clock says.
void Process::check_claim_is_justified() {
  require(!settings_.read_only, "a reader claimed the log");
  if (disk.cache.empty()) return;
  const Segment& last = world_.log[disk.cache.size() - 1];
  if (last.kind == Segment::Kind::resignation || last.author == disk.id) return;
  const auto timeout = last.timeout / (1 + greatest_drift) - 1ms;
  require(world_.now() - last.landed_at >= timeout, "a claim came too soon after a segment");
  require(!lease_seen_at_ || world_.now() - *lease_seen_at_ >= timeout, "a claim came too soon after a Lease");
  require(keepalive_age_ && *keepalive_age_ >= timeout * 2 / 3, "a claim came too soon after a keepalive");
  ++world_.tally["claims after silence"];
}

// A writer that stops logs the end of its coverage.
void Process::stop_writing() {
  const Then stopped = [this](bool /*is_stored*/) {
    if (term_->status().is_fenced) ++world_.tally["writers fenced"];
    report(TakeoverMachine::Stopped{term_->status()});
  };
  if (!std::exchange(takes_writes_, false)) return stopped(false);
  once([this] { return !is_serving_; }, [this, stopped] { append(Segment::Kind::commit, stopped); });
}

void Process::offer(bool is_duplicate) {
  if (!takes_writes_ || is_serving_ || world_.now() < paused_until_) return;
  if (clocks().steady < term_->status().ready_at) return;
  is_serving_ = true;
  if (is_duplicate) {
    return check_still_writer([this, was_writer = world_.log.back().term == term_id_](bool is_acknowledged) {
      is_serving_ = false;
      require(was_writer || !is_acknowledged, "lost: a deposed writer took an event for a duplicate");
    });
  }
  append(Segment::Kind::commit, [this](bool is_acknowledged) {
    is_serving_ = false;
    if (!is_acknowledged) return;
    world_.acknowledged.push_back(disk.cache.back());
    has_checkpoint_ = world_.chance(30);
  });
}

void Process::merge() {
  if (!takes_writes_) return;
  const auto upload_merged = [this, newest = disk.cache.size()] {
    const std::uint64_t last = std::min<std::uint64_t>(newest, world_.lost.value_or(newest)) - 1;
    return world_.last_merged = std::max(world_.last_merged, last);
  };
  ask<std::uint64_t>(upload_merged, [this](std::optional<std::uint64_t> last) {
    if (!last) return;
    guard_.note_merged(*last);
    const Task remove = [=, this] { world_.objects.erase(world_.objects.begin(), world_.objects.upper_bound(*last)); };
    change_token([=, this](bool is_changed) {
      if (is_changed) tell(remove, [](bool /*is_removed*/) {});
    });
  });
}

void Process::prune() {
  if (!takes_writes_) return;
  const std::uint64_t kept = world_.below(10);
  tell([=, this] { world_.first_kept = std::max(world_.first_kept + kept, world_.last_merged) - kept; },
       [](bool /*is_pruned*/) {});
}

void Process::append(Segment::Kind kind, const Then& then) {
  once([this] { return !is_committing_; },
       [this, kind, then] {
         if (!term_->begin_upload(clocks().steady)) return then(false);
         is_committing_ = true;
         const Segment segment{.kind = kind,
                               .number = disk.cache.size() + 1,
                               .hash = world_.unique(),
                               .previous_hash = disk.cache.empty() ? 0 : disk.cache.back().hash,
                               .author = disk.id,
                               .term = term_id_,
                               .written_at = clocks().wall,
                               .timeout = settings_.timeout};
         if (pause_before_upload_ != Duration{}) pause(std::exchange(pause_before_upload_, {}), world_.chance(50));
         store(segment, [=, this](UploadMachine::Action outcome) {
           later(world_.up_to(10ms), [=, this] { finish_upload(segment, outcome, then); });
         });
       });
}

void Process::store(const Segment& segment, const std::function<void(UploadMachine::Action)>& then) {
  using Action = UploadMachine::Action;
  const auto outcome = std::make_shared<Action>();
  const auto create = [=, this](const Then& answered) {
    upload(segment, UploadMachine{clocks().steady}, {},
           [=](Action last) { answered((*outcome = last) != Action::give_up); });
  };
  const auto read_merged = [=, this] {
    const auto judge = [=, this] {
      if (segment.number >= world_.first_kept)
        return world_.log[segment.number - 1].hash == segment.hash ? Action::stored : Action::taken;
      ++world_.tally["uploads to a pruned number"];
      return Action::taken;
    };
    ask<Action>(judge, [then](std::optional<Action> found) { then(found.value_or(Action::give_up)); });
  };
  guard({.number = segment.number,
         .ask_own_object = create,
         .go_by_own_object =
             [=, this](const std::string& token) {
               *outcome == Action::stored ? check_for_filled_hole(segment, token, then) : then(*outcome);
             },
         .go_by_merged_object = read_merged,
         .fail = [=] { then(Action::give_up); }},
        guard_.begin(segment.number));
}

void Process::check_for_filled_hole(const Segment& segment, const std::string& token,
                                    const std::function<void(UploadMachine::Action)>& then) {
  using Action = UploadMachine::Action;
  // These two stand for several requests each.
  const auto judge = [=, this] {
    const std::uint64_t next = segment.number + 1;
    if (next < world_.first_kept) return Action::give_up;
    const std::optional<Segment> found = next <= world_.last_merged ? world_.log[next - 1] : world_.get(next);
    if (!found) return Action::give_up;
    return found->previous_hash == segment.hash ? Action::stored : Action::taken;
  };
  const Task remove = [=, this] {
    if (world_.get(segment.number).value_or(Segment{}).hash == segment.hash) world_.objects.erase(segment.number);
  };
  look_for_later(segment.number, token, [=, this](std::optional<bool> has_later) {
    if (has_later != true) return then(has_later ? Action::stored : Action::give_up);
    ask<Action>(judge, [=, this](std::optional<Action> verdict) {
      if (verdict != Action::taken) return then(verdict.value_or(Action::give_up));
      tell(remove, [then](bool is_removed) { then(is_removed ? Action::taken : Action::give_up); });
    });
  });
}

void Process::upload(const Segment& segment, UploadMachine machine, UploadMachine::Step step,
                     const std::function<void(UploadMachine::Action)>& then) {
  using Action = UploadMachine::Action;
  using Reply = UploadMachine::Reply;
  if (step.action != Action::put && step.action != Action::read_back) return then(step.action);
  const auto serve = [this, segment, step] {
    if (step.action == Action::put) return world_.create(segment) ? Reply::created : Reply::exists;
    const std::optional<Segment> found = world_.get(segment.number);
    if (!found) return Reply::not_found;
    return found->hash == segment.hash ? Reply::found_ours : Reply::found_other;
  };
  later(step.delay, [=, this] {
    ask<Reply>(serve, [=, this](std::optional<Reply> reply) {
      if (reply == Reply::found_ours) ++world_.tally["uploads found by reading back"];
      UploadMachine next = machine;
      const UploadMachine::Step next_step = next.on(reply.value_or(Reply::unavailable), clocks().steady);
      upload(segment, next, next_step, then);
    });
  });
}

void Process::finish_upload(const Segment& segment, UploadMachine::Action outcome, const Then& then) {
  is_committing_ = false;
  if (outcome == UploadMachine::Action::stored && !disk_fails()) {
    add_to_cache(segment);
    term_->on_stored(clocks().steady);
    return then(true);
  }
  if (outcome == UploadMachine::Action::give_up) ++world_.tally["uploads given up"];
  outcome == UploadMachine::Action::taken ? term_->on_taken() : term_->on_fault("a fault");
  then(false);
}

void Process::check_still_writer(const Then& then) {
  const std::uint64_t number = term_->next_segment();
  const auto judge = [this, number, then](bool exists) {
    const TermMachine::Verdict verdict = term_->on_looked_for(number, exists);
    require(!term_->status().is_fenced || world_.log.back().term != term_id_,
            "a writer took its own segment for another's");
    if (verdict != TermMachine::Verdict::look_again) return then(verdict != TermMachine::Verdict::over);
    ++world_.tally["looks that met an upload"];
    once([this] { return !is_committing_; }, [this, then] { check_still_writer(then); });
  };
  const auto exists = std::make_shared<bool>();
  const Task look = [=, this] { *exists = world_.get(number).has_value(); };
  guard({.number = number,
         .ask_own_object = [=, this](const Then& answered) { tell(look, answered); },
         .go_by_own_object =
             [=, this](const std::string& token) {
               if (*exists) return judge(true);
               look_for_later(number - 1, token,
                              [=](std::optional<bool> has_later) { has_later ? judge(*has_later) : then(false); });
             },
         .go_by_merged_object = [=] { judge(true); },
         .fail = [=] { then(false); }},
        guard_.begin(number));
}

// A cache answers queries and is signed, so it may hold only what the bucket does.
void Process::add_to_cache(const Segment& segment) {
  disk.cache.push_back(segment);
  require(disk.cache.size() <= world_.log.size() && world_.log[disk.cache.size() - 1].hash == segment.hash,
          "fork: a cache has a segment that the bucket's log lacks");
}

}  // namespace poolbook::simulation
