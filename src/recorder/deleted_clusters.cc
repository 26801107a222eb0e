#include "recorder/deleted_clusters.h"

#include "codec/inputs.h"
#include "codec/records.h"
#include "model/watch_cursor.h"
#include "projections/clouds/teardown.h"
#include "projections/forgetting.h"
#include "query/cluster_deletion.h"
#include "recorder/unreadable_objects.h"
#include "store/index/postings.h"
#include "store/index/state_index.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// This holds without a logged deletion: the rules keep a note for any cluster that an object has named.
bool is_plainly_gone(const Scope& cluster, const Coverage* coverage) {
  if (coverage != nullptr) return coverage->reason == cluster_deleted_reason;
  return cluster.all<Node>().empty() && cluster.all<Pool>().empty() && cluster.all<Machine>().empty() &&
         cluster.all<Canary>().empty();
}

}  // namespace

std::vector<ClusterId> clusters_to_forget(const ReadSnapshot& snapshot, const State& state, Sequence last) {
  const UnreadableObjects unreadable{snapshot.cursor(unreadable_objects_cursor)};
  std::vector<ClusterId> clusters;
  for (const auto& [name, scope] : state.scopes_starting(cluster_scope_prefix)) {
    const ClusterId cluster = cluster_of_scope(name);
    const Coverage* coverage = state.coverage(cluster.text());
    // A watch that is still trying would go on from its position, without the Nodes that were forgotten.
    const bool is_over = has_only_leftovers(scope) && pools_in_teardown(scope).empty() &&
                         !may_still_be_watched(coverage) && !unreadable.reason(cluster.text());
    if (is_over && (is_plainly_gone(scope, coverage) || was_cluster_deleted(snapshot, cluster, scope, last)) &&
        is_silent_after(snapshot, cluster, last))
      clusters.push_back(cluster);
  }
  return clusters;
}

bool is_silent_after(const ReadSnapshot& snapshot, const ClusterId& cluster, Sequence last) {
  bool has_event = false;
  for_each_placed(snapshot, {.cluster = cluster}, last, snapshot.head().seq, false, [&](Sequence /*seq*/) {
    has_event = true;
    return false;
  });
  if (has_event || last_change_of_scope(snapshot, cluster_scope(cluster)) > last) return false;
  // No version may be missed, wherever it was placed: it is stored as a difference from one that the base would lack.
  Scan versions = snapshot.scan(Family::index, versions_prefix(cluster.text()));
  for (bool found = versions.seek(""); found;) {
    const std::string object{versions.key().substr(0, versions.key().size() - number_bytes)};
    found = versions.seek(Key{}.raw(object).add(last.next()));
    if (found && versions.key().starts_with(object)) return false;
  }
  return true;
}

std::vector<Item> cursors_for_forgetting(const ReadSnapshot& snapshot, const std::vector<ClusterId>& clusters) {
  std::vector<Item> cursors;
  for (const ClusterId& cluster : clusters) {
    const std::string start = watch_cursors_of(cluster.text());
    for (const auto& [rest, position] : snapshot.scan(Family::meta, std::string{cursor_key_prefix} + start))
      cursors.emplace_back(Cursor{.key = start + std::string{rest}});
  }
  return cursors;
}

Input forgetting_event(const ClusterId& cluster, Timestamp time) {
  const Coverage gap{.source = cluster, .reason = std::string{cluster_forgotten_reason}};
  return *make_input({.time = time, .occurred_at = time, .type = EventType::coverage_lost, .source = cluster.text()},
                     to_json(gap), Arrival::timed);
}

}  // namespace poolbook
