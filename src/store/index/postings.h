#pragma once

// Finds the events of a pool or a cluster.

#include <functional>
#include <string>
#include <unordered_map>

#include "model/history.h"
#include "store/store.h"

namespace poolbook {

// Gathers a commit's events under one key for each pool and cluster: a key costs far more than its bytes.
class Postings {
 public:
  void add(const Placement& placement, Sequence seq);
  void write(Batch& batch);

 private:
  // Sequences, as keys hold them.
  std::unordered_map<std::string, std::string> by_pool_;
  std::unordered_map<std::string, std::string> by_cluster_;
};

// Visits the events after `after`, up to and including `last`, that are in all that `where` names, for as long as
// `visit` returns true.
void for_each_placed(const ReadSnapshot& snapshot, const Placement& where, Sequence after, Sequence last,
                     bool descending, const std::function<bool(Sequence)>& visit);

// Visits the changes that the same stretch of the log made to a scope of the state, in order. `entry` is as
// encode_entry gives it, or empty if it was erased. What a deadline changed is filed under the event that followed it.
void for_each_change_of(
    const ReadSnapshot& snapshot, const std::string& scope, Sequence after, Sequence last,
    const std::function<void(Sequence seq, std::size_t table, std::string_view key, std::string_view entry)>& visit);

}  // namespace poolbook
