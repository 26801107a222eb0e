#include "http/fleet_routes.h"

#include "http/pool_json.h"
#include "http/window_json.h"
#include "query/timeline/reader.h"

namespace poolbook {
namespace {

constexpr std::chrono::hours default_fleet_window{24};
constexpr Count sparkline_points = 48;

Window fleet_window(const Call& call, Timestamp at) {
  Window window = call.window();
  if (!call.text("to")) window.to = std::max(at, window.from);
  if (!call.text("from")) window.from = std::max(window.to - default_fleet_window, Timestamp{});
  window.from = call.reading.unpruned(window).from;
  window.to = std::max(window.from, window.to);
  return window;
}

// By cluster and then by name, so that a page loads each of its clusters once.
Page<IndexedPool> page_of_pools(const Call& call, Moment moment) {
  std::map<std::string, IndexedPool> pools;
  for (const IndexedPool& pool : PoolReader{call.reading, moment.seq}.pools(call.text("namespace"))) {
    if (call.wants_cluster(pool.cluster)) pools.emplace(pool.cluster.text() + ' ' + pool.facts.meta.name, pool);
  }
  return page_of(std::move(pools), call.page(1));
}

void write_open_findings(JsonWriter& json, const PoolId& pool, const Scope& cluster) {
  std::vector<const Finding*> open;
  for (const auto& [key, finding] : cluster.all<Finding>()) {
    if (finding.pool == pool) open.push_back(&finding);
  }
  std::ranges::sort(open, [](const Finding* one, const Finding* other) {
    return std::tie(other->severity, one->opened_by) < std::tie(one->severity, other->opened_by);
  });
  json.array("openFindings", [&] {
    for (const Finding* finding : open) {
      json.object([&] {
        json.member("id", finding->id).member("type", finding->type).member("severity", name_of(finding->severity));
        json.member("summary", finding->summary).member("openedAt", finding->opened_at);
      });
    }
  });
}

void write_recent_counts(JsonWriter& json, const std::vector<CountStep>& steps, Window window,
                         const std::vector<Window>& covered) {
  Duration below{};
  for (const Window part : covered) below += time_below_desired(steps, part);
  json.member("belowDesiredSeconds", below).array("recent", [&] {
    for (const CountStep& step : sample_counts(steps, {window, sparkline_points})) {
      json.object(
          [&] { json.member("time", step.time).member("desired", step.desired).member("minReady", step.min_ready); });
    }
  });
}

Response list_fleet(const Call& call) {
  FleetAt fleet{call.reading, call.moment()};
  const Window window = fleet_window(call, fleet.moment().time);
  const Page<IndexedPool> page = page_of_pools(call, fleet.moment());
  TimelineReader timelines{call.reading, window};
  const WindowCoverageReader recorded{call.reading, window};
  // A caller who names no window asks about the moment, and an old gap does not make that stale.
  const bool names_window = call.text("from") || call.text("to");
  const auto with_moment = [&](WindowCoverage coverage, bool is_current) {
    coverage.covered = is_current && (coverage.covered || !names_window);
    return coverage;
  };
  bool is_moment_covered = fleet.covers(SourceId::management());
  std::optional<ClusterView> view;
  const auto write_item = [&](JsonWriter& json, const IndexedPool& item) {
    if (!view || view->name != item.cluster) view.emplace(fleet.cluster(item.cluster, only_tables<Finding>()));
    const PoolId name{view->name.ns, item.facts.meta.name};
    json.member("pool", name.text()).member("cluster", view->name.name);
    write_pool_counts(json, item);
    json.member("outdatedNodes", count_outdated(item));
    const bool is_pool_covered = fleet.covers(SourceId::management()) && fleet.covers(item.cluster);
    is_moment_covered = is_moment_covered && is_pool_covered;
    write_coverage(json.member("coveredAt", is_pool_covered),
                   with_moment(recorded.of_cluster(item.cluster), is_pool_covered));
    write_open_findings(json, name, view->scope);
    write_recent_counts(json, timelines.counts(name), window, timelines.covered_parts(item.cluster));
  };
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const IndexedPool& item : page.items) json.object([&] { write_item(json, item); });
    });
    write_next(json, page.next);
    json.member("at", fleet.moment().time).member("seq", fleet.moment().seq);
    json.member("from", window.from).member("to", window.to);
    write_coverage(json, with_moment(chosen_coverage(call, window), is_moment_covered));
  });
}

}  // namespace

Handlers fleet_routes() { return {{"listFleet", list_fleet}}; }

}  // namespace poolbook
