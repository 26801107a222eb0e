#include "query/lives/traces.h"

#include <algorithm>

#include <set>
#include "projections/members.h"

#include "model/aliases.h"

namespace poolbook {
namespace {

// Hands out the traces of one kind, and keeps count of those that no life has taken.
template <class T>
class TraceStock {
 public:
  explicit TraceStock(std::vector<Trace<T>> traces) : traces_(std::move(traces)) {
    std::ranges::stable_sort(traces_, {}, &Trace<T>::from);
  }

  // Returns the newest trace that overlaps `other` in time. Two Nodes can share one.
  std::optional<Trace<T>> take_beside(const auto& other) {
    for (std::size_t i = traces_.size(); i-- > 0;) {
      if (traces_[i].from() > other.until() || traces_[i].until() < other.from()) continue;
      taken_.insert(i);
      return traces_[i];
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Trace<T>> left_over() const {
    std::vector<Trace<T>> left;
    for (std::size_t i = 0; i < traces_.size(); ++i) {
      if (!taken_.contains(i)) left.push_back(traces_[i]);
    }
    return left;
  }

 private:
  std::vector<Trace<T>> traces_;
  std::set<std::size_t> taken_;
};

template <class T>
bool has_gone_by(const std::optional<Trace<T>>& trace, std::string_view asked) {
  return trace && std::ranges::any_of(trace->revisions, [&](const auto& revision) {
           return std::ranges::any_of(names_of(revision.facts).aliases,
                                      [&](const std::string& alias) { return answers_to(alias, asked); });
         });
}

}  // namespace

Timestamp LifeTraces::from() const { return node ? node->from() : machine ? machine->from() : member->from(); }

std::string LifeTraces::provider_id() const {
  return node ? node->last().provider_id : machine ? machine->last().provider_id : member->last().provider_id;
}

PoolId LifeTraces::pool() const {
  if (member) return PoolId::of(cluster, member->last().pool);
  const PoolKey named = named_member ? named_member->last().pool : PoolKey{};
  // A Node can be in a NodeGroup only because the log lacks its own pool.
  for (const PoolKey& key :
       {named.kind() == node_group_kind ? PoolKey{} : named, machine ? machine->last().pool : PoolKey{},
        node ? machine_pool_named_by(node->last()) : PoolKey{}}) {
    if (!key.empty()) return PoolId::of(cluster, key);
  }
  return PoolId::of(cluster, named);
}

bool LifeTraces::is_called(std::string_view asked) const {
  return has_gone_by(node, asked) || has_gone_by(machine, asked) || has_gone_by(member, asked);
}

std::vector<LifeTraces> join_traces(const ClusterId& cluster, InstanceTraces traces) {
  std::vector<Trace<Node>>& nodes = traces.nodes;
  std::ranges::stable_sort(nodes, {}, &Trace<Node>::from);
  TraceStock machines{std::move(traces.machines)};
  TraceStock members{std::move(traces.members)};
  std::vector<LifeTraces> lives;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Window window;
    if (i > 0 && nodes[i - 1].until() <= nodes[i].from()) window.from = nodes[i - 1].until();
    if (i + 1 < nodes.size() && nodes[i].until() <= nodes[i + 1].from()) window.to = nodes[i + 1].from();
    lives.push_back({cluster, nodes[i], machines.take_beside(nodes[i]), members.take_beside(nodes[i]), window});
  }
  for (const Trace<Machine>& machine : machines.left_over())
    lives.push_back({.cluster = cluster, .machine = machine, .member = members.take_beside(machine)});
  for (const Trace<Member>& member : members.left_over()) lives.push_back({.cluster = cluster, .member = member});
  return lives;
}

}  // namespace poolbook
