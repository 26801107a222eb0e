#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/history.h"
#include "projections/view.h"

namespace poolbook {

// What made the rules run.
struct Trigger {
  Timestamp time;
  std::optional<Sequence> version;  // The version or the evidence that came. Unset for a timeout, coverage or settings.
  std::optional<Timestamp> found_after;
  std::string resource_version;
};

// History with the point of the log from which it is known.
struct FiledItem {
  Sequence known_at;
  HistoryItem item;
};

// One run of the rules for one unit: what they see, and all that they can do.
class Turn {
 public:
  Turn(State& state, const Settings& settings, const std::string& scope, const Trigger& trigger,
       std::vector<FiledItem>& history);

  const ClusterView view;

  // The event to name as the cause of what is noticed now.
  [[nodiscard]] Sequence cause() const;
  [[nodiscard]] Sequence cause_or(Sequence fallback) const { return trigger_.version.value_or(fallback); }

  [[nodiscard]] std::optional<Timestamp> found_after() const { return trigger_.found_after; }
  [[nodiscard]] const std::string& resource_version() const { return trigger_.resource_version; }

  // Rule memory, in the unit's scope.
  [[nodiscard]] const Scope& scope() const { return state_.scope(scope_); }
  void remember(const std::string& key, StateEntry entry) { state_.put(scope_, key, std::move(entry)); }
  template <class T>
  void forget(const std::string& key) {
    state_.erase<T>(scope_, key);
  }
  // Forgets all of an owner's entries of one type.
  template <class T>
  void forget_under(const std::string& owner) {
    std::vector<std::string> keys;
    for (const auto& [key, entry] : entries_under(scope().all<T>(), owner)) keys.push_back(key);
    for (const std::string& key : keys) forget<T>(key);
  }

  // Adds to history. Fills in `seq`, `time` and what else the trigger tells.
  void tell(HistoryItem item);

  // Asks for an event to be logged. It takes effect when it comes back through Projector::apply.
  void propose(Change change) { proposals_.push_back(std::move(change)); }

  // Asks to run again at `time`, if that is still to come.
  void wake_at(Timestamp time);
  // Asks for another unit of this cluster to run.
  void wake(Unit::Kind kind, const std::string& name) { woken_.push_back({scope_, kind, name}); }

  [[nodiscard]] std::optional<Timestamp> deadline() const { return deadline_; }
  [[nodiscard]] const std::vector<Unit>& woken() const { return woken_; }
  [[nodiscard]] std::vector<Change> take_proposals() { return std::move(proposals_); }

 private:
  State& state_;
  std::string scope_;
  Trigger trigger_;
  std::vector<FiledItem>& history_;
  std::vector<Change> proposals_;
  std::optional<Timestamp> deadline_;
  std::vector<Unit> woken_;
};

}  // namespace poolbook
