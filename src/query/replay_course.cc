#include "query/replay_course.h"

#include "projections/health.h"
#include "projections/node_refs.h"

namespace poolbook {
namespace {

void add_verdict(const Judgement& judgement, PoolRow& row) {
  const bool is_worse = row.verdict.empty() || judgement.verdict == Verdict::unhealthy ||
                        (judgement.verdict == Verdict::pending && row.verdict != name_of(Verdict::unhealthy));
  if (!is_worse) return;
  row.verdict = name_of(judgement.verdict);
  row.message = judgement.message;
  row.next_check = judgement.next_check;
}

PoolRows rows_of_pool(const Pool& pool, const PoolNodes& nodes, const ClusterView& view) {
  PoolRows rows;
  for (const std::string_view id : nodes.missing_provider_ids) rows[std::string{id}];
  for (const Node* node : nodes.nodes) {
    rows[node->provider_id] = {
        .node = node->meta.name,
        .status = std::string{node->ready ? "Ready" : "NotReady"} + (node->cordoned ? ",SchedulingDisabled" : ""),
        .version = node->version,
        .zone = node->zone};
  }
  std::map<const Machine*, PoolRow*> machines;
  for (const auto& [name, machine] : view.scope.all<Machine>()) {
    if (pool_of(machine, view.scope) != pool.meta.name) continue;
    const auto* node = view.scope.find<Node>(machine.node);
    const std::string& id = node != nullptr ? node->provider_id : machine.provider_id;
    PoolRow& row = rows[id.empty() ? name : id];
    row.machine = name;
    machines.emplace(&machine, &row);
  }
  for (const auto& [name, check] : view.scope.all<HealthCheck>()) {
    for (const Target& target : judge_health(check, view).targets) {
      if (const auto own = machines.find(target.machine); own != machines.end())
        add_verdict(target.judgement, *own->second);
    }
  }
  return rows;
}

}  // namespace

void Course::observe(const ClusterView& view) {
  std::map<std::string, Seen>& pools = seen_[view.name.text()];
  for (const auto& [name, pool] : view.scope.all<Pool>()) {
    if (pool_.empty() || view.pool_id(name) == pool_) pools.try_emplace(name);
  }
  for (auto& [name, seen] : pools) observe_pool(name, seen, view);
  std::erase_if(pools, [](const auto& each) { return !each.second.counts.exists; });
}

void Course::observe_pool(const std::string& name, Seen& seen, const ClusterView& view) {
  Seen now;
  if (const auto* pool = view.scope.find<Pool>(name)) {
    const PoolNodes nodes = resolve_nodes(*pool, view);
    now.counts = {.exists = true,
                  .deleting = pool->meta.deleting_since.has_value(),
                  .covered = view.covered(),
                  .desired = pool->replicas,
                  .instances = nodes.instances,
                  .joined = nodes.joined(),
                  .ready = nodes.ready,
                  .version = pool->version};
    if (keeps_steps_) now.rows = rows_of_pool(*pool, nodes, view);
  }
  follow_shortfall(view.pool_id(name).text(), now.counts, view.now);
  if (keeps_steps_ && (now.counts != seen.counts || now.rows != seen.rows)) {
    PoolStep step{.time = view.now, .pool = view.pool_id(name), .counts = now.counts};
    for (const auto& [key, row] : now.rows) {
      if (const auto old = seen.rows.find(key); old == seen.rows.end() || old->second != row)
        step.changed.emplace(key, row);
    }
    for (const auto& [key, row] : seen.rows) {
      if (!now.rows.contains(key)) step.gone.push_back(key);
    }
    size_ += 1 + step.changed.size();
    steps_.push_back(std::move(step));
  }
  seen = std::move(now);
}

void Course::follow_shortfall(const std::string& pool, const PoolCounts& counts, Timestamp now) {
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
    if (const auto open = open_gaps_.extract(coverage.source.text())) gaps_[open.mapped()].to = coverage.since;
  } else if (open_gaps_.try_emplace(coverage.source.text(), gaps_.size()).second) {
    gaps_.push_back({.source = coverage.source.text(), .from = coverage.since, .reason = coverage.reason});
    ++size_;
  }
}

}  // namespace poolbook
