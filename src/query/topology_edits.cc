#include "query/topology_edits.h"

#include <algorithm>

#include "codec/fields.h"
#include "query/actors/actors.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

constexpr std::size_t max_topology_edits_weighed = 200;
// The two objects come by separate watches.
constexpr std::chrono::seconds longest_overtaking{2};

// Without managedFields, only the controller's name tells.
bool is_by_topology_controller(const Edit& edit, const Actor& writer) {
  if (!edit.owners.empty()) return std::ranges::count(edit.owners, "capi-topology", &FieldOwner::manager) != 0;
  return !is_person(writer) && writer.name.find("capi-") != std::string::npos;
}

// The pool's part of the Cluster's topology.
std::string topology_entry_of(Json object) {
  if (const Json name = label(object, "topology.cluster.x-k8s.io/deployment-name"))
    return "/spec/topology/workers/machineDeployments" + pointer_token(name.text());
  if (const Json name = label(object, "topology.cluster.x-k8s.io/pool-name"))
    return "/spec/topology/workers/machinePools" + pointer_token(name.text());
  return "/spec/topology/controlPlane";
}

bool can_cause(std::string_view field, HistoryType change, const std::string& entry) {
  const bool is_version = field == "/spec/topology/version";
  const bool is_size = field == entry + "/replicas";
  if (change == HistoryType::version_changed) return is_version;
  if (change == HistoryType::replicas_changed) return is_size;
  const bool is_of_a_pool =
      is_within(field, "/spec/topology/workers") || is_within(field, "/spec/topology/controlPlane");
  return !is_size && (!is_of_a_pool || is_within(field, entry));
}

}  // namespace

std::optional<HistoryItem> topology_edit_behind(const ReadSnapshot& snapshot, const HistoryItem& change, Json object,
                                                const Edit& edit, const Actor& writer) {
  if (!label(object, "topology.cluster.x-k8s.io/owned") || !is_by_topology_controller(edit, writer))
    return std::nullopt;
  // An upgrade can wait long for its turn, and holds back the pool's other changes. The controller carries out anything
  // else at once, and when it writes later it follows a change of the ClusterClass, or undoes somebody's change of the
  // pool.
  const bool is_upgrade = change.type == HistoryType::version_changed;
  const Window moment{change.time, change.time + Duration{1}};
  const bool has_waited =
      !read_history(snapshot, change.pool, moment, {.limit = 1}, {HistoryType::version_changed}).items.empty();
  const Window window{has_waited ? Timestamp{} : change.found_after.value_or(change.time) - std::chrono::minutes{10},
                      change.time + longest_overtaking};
  const PageRequest newest{.limit = max_topology_edits_weighed, .descending = true};
  const std::string entry = topology_entry_of(object);
  for (HistoryItem& asked :
       read_history(snapshot, change.subject.cluster_id(), window, newest, {HistoryType::topology_changed}).items) {
    if (std::ranges::none_of(asked.fields,
                             [&](const std::string& field) { return can_cause(field, change.type, entry); }))
      continue;
    const Window between{std::min(asked.time, change.time), change.time};
    const bool is_spent =
        !is_upgrade && !read_history(snapshot, change.pool, between, {.limit = 1}, {change.type}).items.empty();
    return is_spent ? std::nullopt : std::optional{std::move(asked)};
  }
  return std::nullopt;
}

}  // namespace poolbook
