#pragma once

// The base at a point of the log is all that is needed to go on from there without what came before: the rules' state,
// the Merkle frontier, and whole copies of the events that later ones build on. A pruned store and a bundle start
// with one. Reading throws StoreError if it is damaged.

#include <map>
#include <string>
#include <vector>

#include "model/state.h"
#include "store/log/record.h"
#include "store/store.h"

namespace poolbook {

struct Base {
  Head last;                                  // The last event that the base stands for.
  std::vector<Digest> frontier;               // As frontier_at gives it.
  std::map<std::string, std::string> scopes;  // By name, as encode_scope gives them.
  std::map<Sequence, Digest> events;          // The kept events' leaves. A LogReader reads their data.

  // The `retention.pruned` event that makes this the base states this hash.
  [[nodiscard]] Digest hash() const;
};

// Returns the base with this state, and with the last version of each object that exists in it.
[[nodiscard]] Base make_base(const ReadSnapshot& snapshot, Head last, const State& state);

// These store a base, which has no effect until the floor is moved to its last event.
void put_base(Batch& batch, const Base& base);
void put_base_event(Batch& batch, Sequence floor, const Event& event, const Digest& leaf);

// Reads the base at the store's floor.
[[nodiscard]] Base read_base(const ReadSnapshot& snapshot);

}  // namespace poolbook
