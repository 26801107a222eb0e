#pragma once

// The state at any point of the log. Each scope is kept as a journal of changes with a whole copy now and then, so
// reading one costs a few times its size, however long the history is.

#include <map>
#include <string>
#include <vector>

#include "store/entries.h"
#include "store/store.h"

namespace poolbook {

// Adds a scope, as it was after the event `seq`, to `state`. Without a filter, all of it.
void load_scope(const ReadSnapshot& snapshot, const std::string& name, Sequence seq, State& state,
                const EntryFilter& wanted = {});

// The names of all scopes that there have ever been and that start with `prefix`, in order.
[[nodiscard]] std::vector<std::string> scope_names(const ReadSnapshot& snapshot, std::string_view prefix);

// The whole state after the event `seq`.
[[nodiscard]] State load_base(const ReadSnapshot& snapshot, Sequence seq);

// What one change set an entry to. Nothing if it erased it.
[[nodiscard]] std::optional<StateEntry> read_journal_entry(const ReadSnapshot& snapshot, const std::string& scope,
                                                           Sequence seq, std::size_t table, std::string_view key);

// Files a whole copy of a scope, as encode_scope gives it.
void index_scope(Batch& batch, const std::string& name, Sequence seq, std::string_view bytes);

// A filter for every entry of the given types.
template <class... T>
EntryFilter only_tables() {
  return [](std::size_t table, std::string_view /*key*/) { return ((table == table_of<T>()) || ...); };
}

class StateJournal {
 public:
  // Adds `changes` to the batch. `state` is the state after them, and after the event `seq`.
  void write(const ReadSnapshot& snapshot, const std::vector<EntryChange>& changes, const State& state, Sequence seq,
             Batch& batch);

 private:
  std::map<std::string, std::size_t> changes_since_copy_;
};

}  // namespace poolbook
