#include <algorithm>

#include "http/monitoring/monitor.h"
#include "http/monitoring/series.h"
#include "model/wall_clock.h"
#include "projections/members.h"
#include "recorder/blindness.h"

namespace poolbook {
namespace {

SeriesLabels with_labels(SeriesLabels labels, const SeriesLabels& more) {
  labels.insert(labels.end(), more.begin(), more.end());
  return labels;
}

SeriesLabels with_pool(const SeriesLabels& labels, const PoolKey& pool) {
  return with_labels(labels, {{"pool", pool.name()}, {"pool_kind", std::string{pool.empty() ? "" : pool.kind()}}});
}

void add_coverage_series(const Call& call, const Coverage& coverage, const std::string& kind, const SeriesLabels& about,
                         Exposition& out) {
  const std::string via{name_of(coverage.via)};
  out.gauge("poolbook_source_covered", "Whether the source is being followed.",
            coverage.covered && !call.snapshot.is_blind_to(coverage.source),
            with_labels(about, {{"source", coverage.source.text()}, {"kind", kind}, {"via", via}}));
}

void add_open_series(const OpenCounts& open, const SeriesLabels& about, Exposition& out) {
  for (const auto& [key, count] : open.findings) {
    const auto& [pool, type, severity] = key;
    out.gauge("poolbook_findings_open", "Findings that are open.", count,
              with_labels(with_pool(about, pool), {{"type", type}, {"severity", std::string{name_of(severity)}}}));
  }
  for (const auto& [key, actions] : open.actions) {
    const SeriesLabels labels = with_labels(with_pool(about, key.first), {{"type", key.second}});
    out.gauge("poolbook_actions_open", "Actions that are due, the overdue included.", actions.open, labels);
    out.gauge("poolbook_actions_overdue", "Actions that no controller has taken in time.", actions.overdue, labels);
  }
}

void add_pool_series(const IndexedPool& pool, const SeriesLabels& about, Exposition& out) {
  const SeriesLabels labels = with_pool(about, pool.facts.key());
  if (pool.facts.replicas)
    out.gauge("poolbook_pool_desired_nodes", "The replicas in the pool's spec.", *pool.facts.replicas, labels);
  out.gauge("poolbook_pool_instances", "The pool's members, with or without a Node.", pool.instances, labels);
  out.gauge("poolbook_pool_joined_nodes", "The pool's instances that have a Node.", pool.counts.joined, labels);
  out.gauge("poolbook_pool_ready_nodes", "The pool's Nodes that are Ready.", pool.counts.ready, labels);
  out.gauge("poolbook_pool_outdated_nodes", "The pool's Nodes of another version than its own.",
            count_outdated(pool.facts, pool.counts), labels);
  if (const std::optional<Count> up_to_date = pool.counts.up_to_date())
    out.gauge("poolbook_pool_up_to_date_instances", "The pool's members that are made from its present template.",
              *up_to_date, labels);
}

bool is_watched_now(const Coverage& coverage) { return coverage.covered && coverage.via == Coverage::Via::watch; }

// The management cluster and the clouds are of no namespace.
void add_shared_series(const Call& call, const std::vector<ClusterGauges>& clusters, Exposition& out) {
  const SharedGauges shared = read_shared_gauges(call.snapshot);
  bool is_live = std::ranges::any_of(
      clusters, [](const ClusterGauges& cluster) { return cluster.coverage && is_watched_now(*cluster.coverage); });
  for (const auto& [source, coverage] : shared.sources) {
    add_coverage_series(call, coverage, coverage.source.is_management() ? "management" : "cloud", {}, out);
    is_live = is_live || is_watched_now(coverage);
  }
  add_open_series(shared.open, {}, out);
  out.gauge("poolbook_clock_lag_seconds", "How far the log's clock is behind, while any source is watched; else 0.",
            is_live ? std::max(call.now - call.snapshot.head().clock, Duration{}) : Duration{});
  out.gauge("poolbook_clock_ahead_seconds", "How far the log's clock is in the future, if by over five minutes.",
            clock_ahead_by(call.snapshot, call.now));
  out.gauge("poolbook_system_clock_error_seconds", "How far the machine's clock is ahead, or behind if negative.",
            system_clock_error());
  out.gauge("poolbook_stale", "Whether this process knows that its answers may not show the present.",
            call.snapshot.blindness.has_value());
}

}  // namespace

void add_fleet_series(const Call& call, Exposition& out) {
  const std::vector<ClusterGauges> clusters = call.service.monitor->gauges().of_clusters(call.snapshot, call.visible);
  for (const ClusterGauges& cluster : clusters) {
    // Prometheus has its own use for `namespace` and `cluster`: where a target runs.
    const SeriesLabels about{{"cluster_namespace", cluster.name.ns}, {"cluster_name", cluster.name.name}};
    if (cluster.coverage) add_coverage_series(call, *cluster.coverage, "workload", about, out);
    for (const IndexedPool& pool : cluster.pools) add_pool_series(pool, about, out);
    add_open_series(cluster.open, about, out);
  }
  if (call.visible.is_whole()) add_shared_series(call, clusters, out);
}

}  // namespace poolbook
