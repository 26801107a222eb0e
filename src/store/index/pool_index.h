#pragma once

// Each pool as it was after any event: its facts, its counts, and its members as rows. Reading costs what is asked for,
// whatever the pool's size and however many Nodes it has had.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/state.h"
#include "store/index/versioned_lists.h"
#include "store/paging.h"

namespace poolbook {

struct MemberCounts {
  Count instances = 0;  // The length of the pool's list of provider IDs.
  Count joined = 0;
  Count ready = 0;
  std::map<std::string, Count> by_version;  // Of the Nodes. The empty version stands for those that state none.
};

struct IndexedPool {
  ClusterId cluster;
  Pool facts;  // Without `changed_by`, `provider_ids` and `reported.node_refs`.
  MemberCounts counts;
};

// The newest Node that has a member's provider ID.
struct MemberNode {
  NodeRef ref;
  std::string version;
  std::string zone;
  bool ready = false;
  bool cordoned = false;
};

// One for each distinct provider ID that a pool lists.
struct MemberRow {
  std::string provider_id;
  std::optional<MemberNode> node;
  std::optional<Timestamp> listed_at;  // Set only while it has no Node, and if the rules have a Member for it.
};

// Reads the index as it was after the event `seq`. Keeps a reference to `snapshot`. Throws StoreError.
class PoolReader {
 public:
  PoolReader(const ReadSnapshot& snapshot, Sequence seq);

  [[nodiscard]] std::optional<IndexedPool> pool(const PoolId& name);
  // Returns every pool of one namespace, or of all.
  [[nodiscard]] std::vector<IndexedPool> pools(const std::optional<std::string>& ns);

  // These two go in the order of the pool's own lists. A page's `next` holds for one seq only, and an empty `start`
  // stands for the end. `descending` is not supported.
  [[nodiscard]] Page<MemberRow> members(const PoolId& pool, const PageRequest& request);
  [[nodiscard]] Page<std::string> reported_node_names(const PoolId& pool, const PageRequest& request);

  // Adds to `state` the few entries of a scope that a pool is judged by, without `changed_by` and long lists: the
  // Cluster and all Coverage, the InfraPool with the key `name`, the CloudGroups called `name`, or a scope of claims.
  void load_context(const std::string& scope, std::string_view name, State& state);

 private:
  const ReadSnapshot& snapshot_;
  ListReader lists_;
};

}  // namespace poolbook
