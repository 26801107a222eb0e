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

struct IndexedPool {
  ClusterId cluster;
  Pool facts;  // Without `changed_by`, `generation`, `provider_ids` and `reported.node_refs`.
  Count instances = 0;
  CurrentMembers counts;  // Without `staying`, `unlisted_joined` and `unlisted_ready`.
};

struct MemberNode {
  NodeRef ref;
  std::string version;
  std::string zone;
  bool ready = false;
  bool cordoned = false;
};

// One for each distinct provider ID that a pool lists, and for each of its other members.
struct MemberRow {
  std::string provider_id;
  std::string machine;  // Set if a Machine or a NodeClaim makes it a member.
  std::optional<MemberNode> node;
  Timestamp listed_at;  // Set only while it has no Node.
};

// Reads the index as it was after the event `seq`. Keeps a reference to `snapshot`. Throws StoreError.
class PoolReader {
 public:
  PoolReader(const ReadSnapshot& snapshot, Sequence seq);

  [[nodiscard]] std::optional<IndexedPool> pool(const PoolId& id);
  // Returns the pools that have had this name, whether they exist or not.
  [[nodiscard]] std::vector<PoolId> named(const QualifiedName& name);
  // Returns every pool of one namespace, or of all.
  [[nodiscard]] std::vector<IndexedPool> pools(const std::optional<std::string>& ns);

  // These two go in the order of the pool's own lists, and then by id. A page's `next` holds for one seq only, and an
  // empty `start` stands for the end. `descending` is not supported.
  [[nodiscard]] Page<MemberRow> members(const IndexedPool& pool, const PageRequest& request);
  [[nodiscard]] Page<std::string> reported_node_names(const PoolId& pool, const PageRequest& request);

  // Adds to `state` the few entries of a scope that a pool is judged by, without `changed_by` and long lists: the
  // Cluster and all Coverage, the InfraPool with the key `name`, the CloudGroups called `name`, or a scope of claims.
  void load_context(const std::string& scope, std::string_view name, State& state);

 private:
  const ReadSnapshot& snapshot_;
  ListReader lists_;
};

}  // namespace poolbook
