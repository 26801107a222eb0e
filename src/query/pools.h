#pragma once

// The state of pools at one moment, from the index of pools. Every function throws PrunedError for a moment under the
// floor.

#include <optional>
#include <string>
#include <vector>

#include "projections/clouds/infrastructure.h"
#include "query/moment.h"
#include "store/index/pool_index.h"

namespace poolbook {

// One page of a pool's lists, each in the pool's own order.
struct PoolLists {
  std::vector<MemberRow> joined;
  // In a gap, an ID is missing only if its Node would have been seen, so some members are in neither list.
  std::vector<std::string> missing_provider_ids;
  std::vector<std::string> reported_nodes;  // The names in the pool's status.
  std::optional<std::string> next;          // A `start` for the same pool and moment.
};

struct PoolState : IndexedPool {
  Moment moment;
  PoolLists lists;
  State context;  // What PoolReader::load_context gives for this pool.

  // Both point into this object.
  [[nodiscard]] ClusterView view() const;
  [[nodiscard]] Infrastructure infrastructure() const { return assess_infrastructure(facts, view()); }

  [[nodiscard]] bool has_no_available_nodes() const { return counts.instances > 0 && counts.joined == 0; }
};

// Returns nothing if the pool did not exist. The request's limit bounds the members, with and without Nodes together,
// and the reported Nodes. Throws InputError if its start is not the `next` of a PoolLists.
[[nodiscard]] std::optional<PoolState> read_pool(const ReadSnapshot& snapshot, Moment moment, const PoolId& id,
                                                 const PageRequest& lists);

// The pool's Nodes that run another version than it asks for.
[[nodiscard]] Count count_outdated(const IndexedPool& pool);

struct DeletedPool {
  IndexedPool last;  // As it was just before.
  Moment deletion;
};

// The pools that had been deleted by the event `seq`, in the order of their deletions.
[[nodiscard]] std::vector<DeletedPool> deleted_pools(const ReadSnapshot& snapshot, Sequence seq);
[[nodiscard]] inline Moment just_before(Moment deletion) { return {Sequence{deletion.seq.value - 1}, deletion.time}; }

}  // namespace poolbook
