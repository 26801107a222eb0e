#include "projections/topology/follow.h"

#include <algorithm>
#include <utility>

#include "projections/engine/situation.h"
#include "projections/topology/quorum.h"
#include "projections/topology/steps.h"

namespace poolbook {
namespace {

// How long the Nodes that a cluster already had may take to come in, when it is first seen.
constexpr std::chrono::seconds first_sight{10};
// kubeadm gives a Node its role only after it has registered, and has joined etcd.
constexpr std::chrono::minutes time_for_a_role{1};

bool is_same_part(const ClusterPart& a, const ClusterPart& b) {
  return a.kind == b.kind && (a.kind == ClusterPart::Kind::replica ? a.node == b.node : a.zone == b.zone);
}

class TopologyFollower {
 public:
  TopologyFollower(const TopologyTable& table, TopologyMemory& memory, RuleRun& run)
      : table_(table), topology_(table.topology()), memory_(memory), run_(run), view_(run.context.view) {}

  void follow_gaps() {
    const bool was_in_gap = memory_.node_gap.lasts;
    memory_.management_gap.set(!view_.management_covered && !view_.is_standalone, view_.now);
    memory_.node_gap.set(!view_.nodes_covered, view_.now);
    const Coverage* coverage = view_.node_coverage();
    // The first reason is the cause. Later ones tell of catching up.
    if (coverage == nullptr || coverage->covered || was_in_gap) return;
    memory_.node_gap.about = coverage->reason;
    memory_.node_gap.started_at = coverage->since;
  }

  void follow_parts() {
    gone_ = std::exchange(memory_.parts, {});
    for (const Node* node : topology_.replicas) {
      follow_part({.node = {node->meta.name, node->meta.uid}, .zone = node->zone},
                  {.replicas = 1, .ready = node->ready ? 1 : 0, .in_service = node->ready && !node->cordoned ? 1 : 0});
    }
    for (const auto& [zone, counts] : topology_.workers.zones) {
      if (!zone.empty()) follow_part({.kind = ClusterPart::Kind::worker_zone, .zone = zone}, counts);
    }
    for (const ClusterPart& part : gone_) start_removal(part, topology_, memory_, run_.context);
  }

  void follow_canaries() {
    std::vector<Outage>& outages = memory_.canary_outages;
    for (const auto& [name, canary] : view_.scope.all<Canary>()) {
      const auto outage = std::ranges::find(outages, name, &Outage::about);
      if (outage != outages.end()) {
        outage->set(!canary.available, view_.now);
      } else if (canary.available) {
        outages.push_back({.about = name});
      }
    }
    std::erase_if(outages, [&](const Outage& outage) { return view_.scope.find<Canary>(outage.about) == nullptr; });
  }

 private:
  void follow_part(ClusterPart part, const NodeCounts& counts) {
    const auto known = std::ranges::find_if(gone_, [&](const ClusterPart& other) { return is_same_part(part, other); });
    if (known != gone_.end()) {
      part.joining = known->joining;
      part.out_since = known->out_since;
      gone_.erase(known);
    } else if (const Node* node = oldest_node_of(part); node == nullptr) {
      return;
    } else if (!was_there_all_along(*node)) {
      part.joining = true;
      start_addition(part, appearance_of(part, *node), topology_, memory_, run_.context);
    }
    part.joining = part.joining && counts.ready == 0;
    part.out_since = counts.in_service > 0 ? std::nullopt : std::optional{part.out_since.value_or(view_.now)};
    memory_.parts.push_back(std::move(part));
  }

  // Null for a zone whose Nodes may all be replicas to be.
  [[nodiscard]] const Node* oldest_node_of(const ClusterPart& part) {
    if (part.kind == ClusterPart::Kind::replica) return view_.scope.find<Node>(part.node.name);
    const Node* known = table_.oldest_known_worker(part.zone, view_.scope);
    const Node* presumed = table_.oldest_presumed_worker(part.zone, view_.scope);
    if (presumed == nullptr || (known != nullptr && known->meta.created_at <= presumed->meta.created_at)) return known;
    const bool may_yet_get_role =
        !was_there_all_along(*presumed) && run_.lasts_until(presumed->meta.created_at + time_for_a_role);
    return may_yet_get_role ? known : presumed;
  }

  // A zone may have had to wait until its Node was known to be a worker.
  [[nodiscard]] Timestamp appearance_of(const ClusterPart& part, const Node& node) const {
    const Timestamp created_at = node.meta.created_at;
    const bool has_waited = part.kind == ClusterPart::Kind::worker_zone && created_at < view_.now &&
                            view_.now <= created_at + time_for_a_role;
    return has_waited ? created_at : view_.now;
  }

  [[nodiscard]] bool was_there_all_along(const Node& node) const {
    return view_.now <= memory_.first_seen_at + first_sight &&
           node.meta.created_at < memory_.first_seen_at - first_sight;
  }

  const TopologyTable& table_;
  const Topology& topology_;
  TopologyMemory& memory_;
  RuleRun& run_;
  const ClusterView& view_;
  std::vector<ClusterPart> gone_;  // The parts of last time that have not been met again.
};

}  // namespace

void note_cluster_in_topology(const Cluster* after, RuleContext& context) {
  const auto* memory = context.view.scope.find<TopologyMemory>();
  if (memory == nullptr) return;
  if (after == nullptr) {
    context.put("", TopologyMemory{.cluster_deleted = true});
  } else if (memory->cluster_deleted) {
    context.erase<TopologyMemory>("");
  }
}

const TopologyMemory* living_topology(const ClusterView& view) {
  const auto* memory = view.scope.find<TopologyMemory>();
  return memory == nullptr || memory->cluster_deleted || view.is_being_deleted() ? nullptr : memory;
}

void follow_topology(TopologyTable& table, RuleRun& run) {
  RuleContext& context = run.context;
  const ClusterView& view = context.view;
  for (const std::string_view name : run.subjects([&] { return names_in(view.scope.all<Node>()); })) {
    table.update(name, view);
    // It stays a leftover while the control plane is a Machine short.
    if (const auto* node = view.scope.find<Node>(name); node != nullptr && is_leftover(*node, view.scope))
      note_former_voter(*node, view.now, context);
  }
  table.set_lost_members(count_lost_members(view.scope));
  const Topology& topology = table.topology();
  const auto* known = view.scope.find<TopologyMemory>();
  if (known == nullptr ? !view.nodes_covered : known->cluster_deleted) return;
  TopologyMemory memory = known != nullptr ? *known : TopologyMemory{.first_seen_at = view.now};

  TopologyFollower follower{table, memory, run};
  follower.follow_gaps();
  if (view.nodes_covered) {
    follower.follow_parts();
    follow_quorum(topology, memory, context);
    follower.follow_canaries();
    follow_steps(topology, memory, run);
  }
  if (known == nullptr || memory != *known) context.put("", std::move(memory));
}

}  // namespace poolbook
