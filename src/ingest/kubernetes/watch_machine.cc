#include "ingest/kubernetes/watch_machine.h"

#include <utility>

#include "net/kube/request_error.h"

namespace poolbook::kube {
namespace {

using State = Standing::State;

constexpr int default_page_limit = 200;

// The newest RV belongs to the whole cluster, so a quiet resource never reaches it, and no bookmark is promised. A
// backlog is therefore read in watches this short, and has been read once one of them passes with nothing to say.
constexpr std::chrono::seconds drain_timeout{1};

bool is_decimal(const std::string& version) {
  return !version.empty() && version.find_first_not_of("0123456789") == std::string::npos;
}

// False also when the two have no order.
bool at_least(const std::string& version, const std::string& other) {
  if (!is_decimal(version) || !is_decimal(other)) return version == other;
  return version.size() == other.size() ? version >= other : version.size() > other.size();
}

}  // namespace

WatchMachine::WatchMachine(Settings settings, std::string position)
    : settings_(settings), backoff_(settings.seed), page_limit_(default_page_limit), position_(std::move(position)) {}

Step WatchMachine::start() {
  fall_behind(position_.empty() ? "not listed yet" : "catching up");
  return position_.empty() ? list_afresh() : take({Probe{}});
}

Step WatchMachine::on(const PageStored& page) {
  if (!page.next_token.empty()) return take({ListPage{.token = page.next_token, .limit = page_limit_}});
  position_ = head_ = page.resource_version;
  return follow();
}

Step WatchMachine::on(const Probed& probed) {
  if (standing_.state == State::excused) fall_behind("catching up");
  if (position_.empty()) return list_afresh();
  // A watch from an RV of the future would be accepted, and stay silent.
  if (!at_least(probed.resource_version, position_)) {
    fall_behind("the cluster's resourceVersion went back, as after a restore");
    return list_afresh();
  }
  head_ = probed.resource_version;
  return follow();
}

void WatchMachine::stream_opened() { note_if_caught_up(); }

void WatchMachine::batch_stored(const std::string& resource_version) {
  if (resource_version == position_) return;
  position_ = resource_version;
  advanced_ = true;
  backoff_.reset();
  note_if_caught_up();
}

Step WatchMachine::on(const StreamEnded& end) {
  const std::chrono::seconds timeout = std::get<Follow>(step_.request).timeout;
  if (!advanced_ && end.lasted < drain_timeout) return on(Failure{.reason = "the API server closed the watch at once"});
  backoff_.reset();
  const bool had_nothing_to_say = !advanced_ && end.lasted >= timeout;
  if (standing_.state != State::caught_up) {
    drained_ = had_nothing_to_say;
    return follow();
  }
  // Events get no bookmarks, so without this a quiet watch of them would expire every few minutes.
  if (had_nothing_to_say && at_least(head_, position_)) position_ = head_;
  return take({Probe{}});
}

Step WatchMachine::on(const Failure& failure) {
  const Duration delay = backoff_.next(failure.retry_after);
  const bool was_following = std::holds_alternative<Follow>(step_.request);
  if (failure.status == forbidden && settings_.optional) {
    standing_ = {.state = State::excused, .reason = failure.reason};
    // Asks again in a way that stores nothing unless it is now allowed.
    return was_following ? take({step_.request, delay}) : take({Probe{}, delay});
  }
  if (failure.status == gone || (failure.status == bad_request && was_following)) {
    fall_behind("the watch expired");
    return list_afresh(delay);
  }
  fall_behind(failure.reason, failure.timed_out);
  if (!position_.empty()) return take({Probe{}, delay});
  if (failure.status == too_many_requests) return take({step_.request, delay});
  if (failure.too_large) page_limit_ = std::max(1, page_limit_ / 4);
  return list_afresh(delay);
}

Step WatchMachine::take(Step step) {
  step_ = std::move(step);
  advanced_ = false;
  return step_;
}

Step WatchMachine::list_afresh(Duration delay) {
  position_.clear();
  return take({ListPage{.limit = page_limit_}, delay});
}

Step WatchMachine::follow() {
  const bool has_backlog = standing_.state != State::caught_up && !drained_ && !at_least(position_, head_);
  return take({Follow{.from = position_, .timeout = has_backlog ? drain_timeout : settings_.timeout}});
}

void WatchMachine::fall_behind(std::string reason, bool since_last_heard) {
  standing_ = {.reason = std::move(reason), .since_last_heard = since_last_heard};
  drained_ = false;
}

void WatchMachine::note_if_caught_up() {
  if (drained_ || at_least(position_, head_)) standing_ = {.state = State::caught_up};
}

}  // namespace poolbook::kube
