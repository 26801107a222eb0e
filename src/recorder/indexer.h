#pragma once

#include <optional>

#include "projections/projector.h"
#include "store/index/event_index.h"
#include "store/index/index.h"

namespace poolbook {

// Keeps the rules and every index in step with the log. The writer and a rebuild both work through it.
class Indexer {
 public:
  // Goes on from `head`, up to which the store's indexes are complete.
  Indexer(const ReadSnapshot& reading, Head head);

  [[nodiscard]] Projector& projector() { return projector_; }
  [[nodiscard]] const State& state() const { return projector_.state(); }
  [[nodiscard]] Head head() const { return head_; }

  // Takes in the event after `head()`, and may move from `change`.
  void add(const Envelope& envelope, Change& change, const Digest& leaf, const std::optional<Identity>& identity,
           Batch& batch);

  // The same for a version that has the facts of the one before it, `like`.
  void add_unchanged(const Envelope& envelope, const Version& like, const Digest& leaf,
                     const std::optional<Identity>& identity, Batch& batch);

  // The same for an event that is already logged. The rules that it concerns run with the next call, or `finish`.
  void follow(const Event& event, const Digest& leaf, Batch& batch);

  // What the rules have changed, and is not filed yet.
  struct Changes {
    std::vector<FiledItem> history;
    std::vector<EntryChange> entries;
  };
  [[nodiscard]] Changes take_changes() { return {projector_.take_history(), projector_.take_journal()}; }
  // Moves changes into the batch, where they are smaller. File them in the order in which they were taken.
  void file_changes(const Changes& changes, Batch& batch);
  // About how much memory the entries that were added to the state have taken, in all.
  [[nodiscard]] std::size_t state_growth() const { return state_growth_; }

  // Adds what the rules have changed. Call it last before a commit, with a reading from after the commit before.
  // A commit must not part an event from those that are derived from it.
  void finish(const ReadSnapshot& reading, Batch& batch);

 private:
  void index(const IndexedEvent& event, Batch& batch);

  Head head_;
  Projector projector_;
  Indexes indexes_ = make_indexes();
  HistoryPosition last_position_;
  std::size_t state_growth_ = 0;
  std::size_t most_scopes_ = projector_.state().scopes().size();
};

// Makes all indexes again from the base and the log, and appends nothing. Returns the last event.
Sequence rebuild_indexes(Store& store, std::uint64_t events_a_commit = 1024);

}  // namespace poolbook
