#pragma once

// Puts altered events in place of the stored ones. Every call throws StoreError.
//
// A version is stored as a difference from the one before, which may quote it. So an altered event and the version
// after it are both written whole, and the newest go first: the log can then be read wherever that is cut short.

#include <span>
#include <string>
#include <vector>

#include "audit/erasure/plan.h"
#include "store/log/record.h"

namespace poolbook {

// Returns the events after the floor whose records must be written again, oldest first. `snapshot` has the logged
// erasure, and no later event is stored against an earlier one.
[[nodiscard]] std::vector<Sequence> records_to_rewrite(const ReadSnapshot& snapshot, const ErasurePlan& plan);

// Returns the new records of `seqs`. `snapshot` is from before the rewriting.
[[nodiscard]] std::vector<std::string> rewritten_records(const ReadSnapshot& snapshot, const ErasurePlan& plan,
                                                         std::span<const Sequence> seqs);

// Returns the record of `event` as the plan leaves it, as a whole copy and not as a difference.
[[nodiscard]] std::string whole_record(const ErasurePlan& plan, Event event, const Digest& leaf,
                                       Sequence previous = {});

// Rewrites the log and the base of a store. The old records are on its disk until it is purged.
void rewrite_store(Store& store, const ErasurePlan& plan);

}  // namespace poolbook
