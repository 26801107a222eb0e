#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/history.h"
#include "model/state.h"

namespace poolbook {

struct FindingRule;

// An action or a finding that the rules want logged. It takes effect only when its event is stepped.
struct Proposal {
  Change change;
  Timestamp time;
};

// An item of history, with the event from which it is known.
struct KnownItem {
  Sequence known_at;
  HistoryItem item;
};

// All that one step of the engine has done.
struct Output {
  std::vector<Proposal> proposals;
  std::vector<EntryChange> changes;
  std::vector<KnownItem> history;
  Placement placement;  // The cluster and the pool that the event was about.
};

// The engine folds events into the state, and runs the rules whose inputs have changed. It is pure: it has no clock,
// I/O or callback, and the same base and events give the same outputs. Live ingest, a rebuild and a replay all use it
// in the same way, by stepping each event of a log in order.
//
// A step ends when a rule proposes something. The writer and a replay make each proposal the next event. A rebuild
// steps the events that were logged instead, and proposals that turn out not to be among them are dropped.
//
// If a rule throws, the other rules go on, and the engine proposes a RuleFailed finding. The class is not thread-safe.
class Engine {
 public:
  // Goes on from `base`, which is the state after the event `seq`. The rules must outlive the engine.
  Engine(State base, Sequence seq);
  Engine(State base, Sequence seq, std::span<const FindingRule* const> finding_rules);
  ~Engine();

  // Takes in the next event. It sets `opened_by` in an action or a finding.
  // Deadlines up to the event's time come first, and their proposals are dropped, as they can no longer be logged.
  [[nodiscard]] Output step(const Envelope& envelope, Change& change);

  // Lets time pass without an event. To collect the proposals of all deadlines up to `time`, call this until
  // `next_deadline` is later. The changes belong to the next event.
  [[nodiscard]] Output step_to(Timestamp time);

  // For a what-if: puts other settings in force at `time`, ahead of any deadline at that same time.
  [[nodiscard]] Output replace_settings(SettingsRecord settings, Timestamp time);

  [[nodiscard]] std::optional<Timestamp> next_deadline() const;
  [[nodiscard]] const State& state() const;
  // How many rules have run, plus how many Nodes, Machines and members they have been given.
  [[nodiscard]] std::size_t work_done() const;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace poolbook
