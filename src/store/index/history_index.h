#pragma once

// What happened over time: items of history, actions, findings and coverage.

#include <functional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/change.h"
#include "model/history.h"
#include "model/operation.h"
#include "store/paging.h"
#include "store/store.h"

namespace poolbook {

struct DeletedPools {};

// Chooses one history: that of a pool, a health check or a cluster, or the deletions of all pools.
using Stream = std::variant<PoolId, QualifiedName, ClusterId, DeletedPools>;

using HistoryTypes = std::set<HistoryType>;

// `known_at` and `ordinal` order the items of one moment.
void index_history(Batch& batch, const HistoryItem& item, Sequence known_at, std::uint64_t ordinal);
// Only the items of `types`, if there are any.
[[nodiscard]] Page<HistoryItem> read_history(const ReadSnapshot& snapshot, const Stream& stream, Window window,
                                             const PageRequest& request, const HistoryTypes& types = {});
// For a MergedScan: the prefix of a history, whose keys start with an item's time and then a seq.
[[nodiscard]] std::string history_prefix(const Stream& stream);

// For an Action or a Finding.
template <class T>
void index_derived(Batch& batch, const T& item);
// Those with this id, oldest first. There are several only if one need came and went and came again at one time.
template <class T>
[[nodiscard]] std::vector<T> find_derived(const ReadSnapshot& snapshot, std::string_view id);
// Those that stood open at some time in the window, as they stand now, in the order of their opening.
template <class T>
[[nodiscard]] Page<T> read_derived(const ReadSnapshot& snapshot, Window window, const PageRequest& request,
                                   const std::function<bool(const T&)>& wanted);

// Files an operation as it stands, in place of how it stood. read_derived reads these too.
void index_operation(Batch& batch, const Operation& operation);

void index_coverage(Batch& batch, const Coverage& coverage, Sequence seq);
// Whether the source was being followed at that time, by all that is known now.
[[nodiscard]] bool was_covered(const ReadSnapshot& snapshot, const SourceId& source, Timestamp time);

struct CoverageSpan {
  Coverage coverage;
  std::optional<Timestamp> until;  // Unset while it lasts.
};
// The spans that overlap the window, by source and then by time: those of one source, or else of all. Timed lines do
// not cover a long silence (store/index/silences.h).
[[nodiscard]] std::vector<CoverageSpan> read_coverage_spans(const ReadSnapshot& snapshot, Window window,
                                                            const std::optional<SourceId>& source = std::nullopt);

}  // namespace poolbook
