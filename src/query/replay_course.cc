#include "query/replay_course.h"

#include <utility>

namespace poolbook {

void Course::note(const EntryChange& change) {
  const auto cluster = keeps_steps_ ? seen_.find(cluster_of_scope(change.scope)) : seen_.end();
  if (cluster != seen_.end()) cluster->second.rows.note(change);
}

void Course::observe(const ClusterView& view) {
  SeenCluster& seen = seen_[view.name];
  for (const auto& [name, pool] : view.scope.all<Pool>()) {
    if (pool_.empty() || pool.id() == pool_) seen.pools.try_emplace(pool.key());
  }
  if (keeps_steps_) seen.rows.find_stale_rows(view);
  for (const auto& [key, counts] : seen.pools) observe_pool(key, seen, view);
  std::erase_if(seen.pools, [](const auto& pool) { return !pool.second.exists; });
}

void Course::observe_pool(const PoolKey& key, SeenCluster& seen, const ClusterView& view) {
  PoolStep step{.time = view.now, .pool = view.pool_id(key), .cluster = view.name};
  if (const auto* pool = view.scope.find<Pool>(key)) {
    const CurrentMembers& members = view.scope.index().counts_of(key);
    step.counts = {.exists = true,
                   .deleting = pool->meta.deleting_since.has_value(),
                   .covered = view.covered(),
                   .desired = pool->replicas,
                   .instances = members.instances_of(*pool),
                   .joined = members.joined,
                   .ready = members.ready,
                   .version = pool->version};
  }
  if (step.counts.desired || step.pool.cluster.empty() || shortfalls_.contains(step.pool))
    follow_shortfall(step.pool, step.counts, view.now);
  const bool counts_differ = std::exchange(seen.pools.at(key), step.counts) != step.counts;
  if (!keeps_steps_) return;
  seen.rows.update(key, view, step.changed, step.gone);
  if (!counts_differ && step.changed.empty() && step.gone.empty()) return;
  size_ += 1 + step.changed.size();
  steps_.push_back(std::move(step));
}

void Course::follow_shortfall(const PoolId& pool, const PoolCounts& counts, Timestamp now) {
  std::vector<Shortfall>& known = shortfalls_[pool];
  const Count desired = counts.desired.value_or(0);
  const bool is_short = counts.covered && !counts.deleting && counts.ready < desired;
  if (known.empty() || known.back().to) {
    if (!is_short) return;
    known.push_back({.from = now, .desired = desired, .ready = counts.ready});
    ++size_;
  } else if (!is_short) {
    known.back().to = now;
    if (known.back().from == now) known.pop_back();  // Only between two events of one moment.
  } else if (Shortfall& open = known.back(); open.from == now || desired - counts.ready > open.desired - open.ready) {
    open.desired = desired;
    open.ready = counts.ready;
  }
}

void Course::observe(const Coverage& coverage) {
  if (coverage.covered) {
    if (const auto open = open_gaps_.extract(coverage.source.text())) gaps_[open.mapped()].until = coverage.since;
  } else if (open_gaps_.try_emplace(coverage.source.text(), gaps_.size()).second) {
    gaps_.push_back({coverage, std::nullopt});
    ++size_;
  }
}

}  // namespace poolbook
