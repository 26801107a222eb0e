#include "ingest/kubernetes/watch_machine.h"

#include <utility>

#include "model/names.h"
#include "net/kube/request_error.h"

namespace poolbook::kube {
namespace {

using State = WatchStatus::State;
using Since = WatchStatus::Since;

constexpr int default_page_limit = 200;

// The newest RV belongs to the whole cluster, so a quiet resource never reaches it, and no bookmark is promised. A
// backlog is therefore read in watches this short, until one of them passes with nothing to say.
constexpr std::chrono::seconds drain_timeout{1};

// How long a watch may take to deliver a change that a list has shown.
constexpr std::chrono::seconds delivery_timeout{5};

// False also when the two have no order.
bool at_least(const std::string& version, const std::string& other) {
  return std::is_gteq(compare_resource_versions(version, other));
}

}  // namespace

WatchMachine::WatchMachine(Settings settings, std::string position)
    : settings_(settings), backoff_(settings.seed), page_limit_(default_page_limit), position_(std::move(position)) {}

Step WatchMachine::start() {
  fall_behind(position_.empty() ? "not listed yet" : "catching up");
  return position_.empty() ? list_afresh() : take({Probe{}});
}

Step WatchMachine::on(const PageStored& page) {
  settings_.optional = false;
  listed_objects_ += page.objects;
  if (!page.next_token.empty()) return take({ListPage{.token = page.next_token, .limit = page_limit_}});
  position_ = head_ = page.resource_version;
  objects_ = listed_objects_;
  return follow();
}

Step WatchMachine::on(const Probed& probed) {
  if (status_.state == State::excused) fall_behind("catching up");
  if (position_.empty()) return list_afresh();
  drained_ = false;
  return follow_towards(probed.resource_version);
}

Step WatchMachine::on(const PageChecked& page) {
  listed_objects_ += std::ssize(page.object_versions);
  for (const std::string& version : page.object_versions) {
    if (!at_least(newest_listed_, version)) newest_listed_ = version;
  }
  if (!page.next_token.empty()) return take({CheckPage{{.token = page.next_token, .limit = page_limit_}}});
  // A deletion leaves no RV in a list, and shows only in the count.
  drained_ = newest_listed_ == position_ && objects_.value_or(listed_objects_) == listed_objects_;
  if (drained_) {
    objects_ = listed_objects_;
    if (settings_.skips_ahead && at_least(page.resource_version, position_)) position_ = page.resource_version;
  } else {
    awaited_ = newest_listed_;
  }
  return follow_towards(page.resource_version);
}

void WatchMachine::stream_opened() { note_if_caught_up(); }

void WatchMachine::batch_stored(const std::string& resource_version, std::int64_t growth) {
  if (resource_version == position_) return;
  position_ = resource_version;
  if (objects_) *objects_ += growth;
  if (awaited_ && at_least(position_, *awaited_)) awaited_.reset();
  advanced_ = true;
  backoff_.reset();
  note_if_caught_up();
}

Step WatchMachine::on(const StreamEnded& end) {
  const bool ran_its_time = end.lasted >= std::get<Follow>(step_.request).timeout;
  if (!advanced_ && end.lasted < drain_timeout) return on(Failure{.reason = "the API server closed the watch at once"});
  backoff_.reset();
  if (awaited_) {
    // Listing afresh would skip versions, and the next watch would be as silent. Waiting loses none.
    fall_behind("the watch does not deliver changes that a list shows: the API server's watch cache may have stalled",
                Since::last_up_to_date);
    return take({Probe{}});
  }
  if (status_.state != State::caught_up) return ran_its_time && !advanced_ ? check_against_list() : follow();
  return is_up_to_date() ? take({Probe{}}) : check_against_list();
}

Step WatchMachine::on(const Failure& failure) {
  const Duration delay = backoff_.next(failure.retry_after);
  const bool was_following = std::holds_alternative<Follow>(step_.request);
  if (failure.status == forbidden && settings_.optional) {
    status_ = {.state = State::excused, .reason = failure.reason};
    // Asks again in a way that stores nothing unless it is now allowed.
    return take({Probe{}, delay});
  }
  if (failure.status == gone || (failure.status == bad_request && was_following)) {
    // A stalled watch cache expires its watches as it recovers.
    fall_behind("the watch expired", Since::last_up_to_date);
    return list_afresh(delay);
  }
  fall_behind(failure.reason, failure.timed_out ? Since::last_heard : Since::now);
  if (failure.too_large) page_limit_ = std::max(1, page_limit_ / 4);
  if (!position_.empty()) return take({Probe{}, delay});
  if (failure.status == too_many_requests) return take({step_.request, delay});
  return list_afresh(delay);
}

bool WatchMachine::is_up_to_date() const {
  return !position_.empty() && !awaited_ && (drained_ || at_least(position_, head_));
}

Step WatchMachine::take(Step step) {
  step_ = std::move(step);
  advanced_ = false;
  return step_;
}

Step WatchMachine::list_afresh(Duration delay) {
  position_.clear();
  awaited_.reset();
  listed_objects_ = 0;
  return take({ListPage{.limit = page_limit_}, delay});
}

Step WatchMachine::check_against_list() {
  listed_objects_ = 0;
  newest_listed_ = position_;
  return take({CheckPage{{.limit = page_limit_}}});
}

Step WatchMachine::follow_towards(const std::string& head) {
  // A watch from an RV of the future would be accepted, and stay silent.
  if (!at_least(head, position_)) {
    fall_behind("the cluster's resourceVersion went back, as after a restore");
    return list_afresh();
  }
  head_ = head;
  return follow();
}

Step WatchMachine::follow() {
  if (awaited_) return take({Follow{.from = position_, .timeout = std::min(delivery_timeout, settings_.timeout)}});
  const bool has_backlog = status_.state != State::caught_up && !is_up_to_date();
  return take({Follow{.from = position_, .timeout = has_backlog ? drain_timeout : settings_.timeout}});
}

void WatchMachine::fall_behind(std::string reason, Since since) {
  status_ = {.reason = std::move(reason), .since = since};
  drained_ = false;
}

void WatchMachine::note_if_caught_up() {
  if (is_up_to_date()) status_ = {.state = State::caught_up};
}

}  // namespace poolbook::kube
