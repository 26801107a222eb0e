#include "projections/topology/table.h"

#include "projections/members.h"

namespace poolbook {
namespace {

enum class Purpose { unknown, worker, control_plane };

// What a pool or a Machine says about a Node that has no control-plane role, or none yet.
Purpose purpose_of(const Node& node, const Scope& cluster) {
  const ClusterIndex& index = cluster.index();
  if (listing_of(node.provider_id, cluster) != nullptr || !machine_pool_named_by(node).empty()) return Purpose::worker;
  for (const auto machines : {index.machines_on(node.meta.name), index.machines_with(node.provider_id)}) {
    if (!machines.empty())
      return is_control_plane_machine(*machines.front()) ? Purpose::control_plane : Purpose::worker;
  }
  return Purpose::unknown;
}

}  // namespace

void TopologyTable::update(std::string_view name, const ClusterView& view) {
  if (const auto known = places_.find(name); known != places_.end()) {
    topology_.count(known->second, -1);
    places_.erase(known);
  }
  std::optional<Worker> worker;
  std::optional<Timestamp> ready_since;
  if (const auto* node = view.scope.find<Node>(name)) {
    const NodePlace& place = places_.emplace(name, place_of(*node, view)).first->second;
    topology_.count(place, 1);
    const Purpose purpose = place.is_replica ? Purpose::control_plane : purpose_of(*node, view.scope);
    if (purpose != Purpose::control_plane && !place.is_leftover)
      worker = {purpose == Purpose::worker, node->zone, node->meta.created_at};
    if (place.ready && !place.is_leftover) ready_since = find_condition(node->conditions, "Ready")->since;
  }
  workers_.set(name, worker);
  ready_since_.set(name, ready_since);
}

std::optional<Timestamp> TopologyTable::last_ready_at() const {
  return ready_since_.groups().empty() ? std::nullopt : std::optional{ready_since_.groups().rbegin()->first};
}

const Node* TopologyTable::oldest_known_worker(const std::string& zone, const Scope& cluster) const {
  return oldest({true, zone, Timestamp::min()}, cluster);
}

const Node* TopologyTable::oldest_presumed_worker(const std::string& zone, const Scope& cluster) const {
  return oldest({false, zone, Timestamp::min()}, cluster);
}

const Node* TopologyTable::oldest(const Worker& first, const Scope& cluster) const {
  const auto group = workers_.groups().lower_bound(first);
  if (group == workers_.groups().end() || group->first.is_known != first.is_known || group->first.zone != first.zone)
    return nullptr;
  return cluster.find<Node>(*group->second.begin());
}

}  // namespace poolbook
