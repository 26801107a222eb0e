#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "projections/turn.h"

namespace poolbook {

class Workings;

// Folds events into the state, and runs the rules that each one concerns. Pure: the same base and events give the
// same result, in the writer, a rebuild and a replay.
//
// For each event that is not derived, call `advance`, `apply`, then `settle`. The rules' proposals go to `emit`,
// which logs each and passes it to `apply`; only that opens or closes an action. For a log that has its derived
// events already, call `catch_up` and `apply` for each event, and `settle` before a pause or the end.
class Projector {
 public:
  using Emit = std::function<void(Change proposal, Timestamp time)>;

  // Goes on from `base`, the state after the event `seq`.
  Projector(State base, Sequence seq);
  Projector(Projector&& other) noexcept;
  ~Projector();

  // Runs the rules at each deadline up to and including `time`.
  void advance(Timestamp time, const Emit& emit);

  // Takes in one event. For an action or a finding, sets `opened_by` in `change`; of a version, it
  // takes the facts away.
  void apply(const Envelope& envelope, Change& change);

  // Runs the rules that the events since the last call concern, until they propose nothing more.
  void settle(const Emit& emit);

  // Runs the rules as far as the writer had when it logged its next event, at `time`, and drops their proposals. So
  // whatever they change or tell is filed under the seq that the writer gave it.
  void catch_up(Timestamp time, bool next_is_derived);

  [[nodiscard]] std::optional<Timestamp> next_deadline() const;
  [[nodiscard]] const State& state() const { return state_; }
  // How often the rules of a unit have run, which is what ingest costs.
  [[nodiscard]] std::size_t turns() const { return turns_; }

  // What has changed since the last call.
  [[nodiscard]] std::vector<EntryChange> take_journal() { return state_.take_journal(); }
  [[nodiscard]] std::vector<FiledItem> take_history() { return std::exchange(history_, {}); }

 private:
  // Concerns the unit of the first deadline, if that is not after `time`.
  bool reach_deadline(Timestamp time);
  // Runs the rules of the first unit concerned, and returns their proposals.
  std::vector<Change> take_turn();
  void take_in(Version& version);
  void take_in(Coverage coverage);
  void take_in(const SettingsRecord& settings);
  void take_in(Action& action);
  void take_in(Finding& finding);
  template <class T>
  void take_in_derived(const std::string& key, T& derived);
  template <class T>
  void take_in_evidence(const T& evidence);
  template <class T>
  void put_facts(const Presence& presence, T facts);
  template <class T>
  void replace_facts(const Presence& presence, const T* before, T* after);  // Moves from `after`.
  template <class T>
  void note_in_cluster(const std::string& home, const T* before, const T* after);
  template <class T>
  void note_in_pools(const T* before, const T* after);
  void erase_facts(const Presence& presence);
  void concern_all();
  void set_deadline(const Unit& unit, std::optional<Timestamp> time);

  State state_;
  Settings settings_;
  Sequence seq_;
  Trigger trigger_;
  std::map<std::string, std::unique_ptr<Workings>> workings_;  // By scope.
  std::set<Unit> concerned_;
  std::set<Deadline> deadlines_;
  std::vector<FiledItem> history_;
  bool has_claims_ = false;      // Whether any claims that the base lacked have been added.
  bool is_from_sender_ = false;  // Whether the last event was posted, and so may say anything.
  std::size_t turns_ = 0;
  std::size_t awaited_ = 0;  // For `catch_up`: the proposals of the last turn that the log has yet to show.
};

}  // namespace poolbook
