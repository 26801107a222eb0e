#include "query/history.h"

#include <fmt/core.h>

#include "query/attribution.h"
#include "query/cloud_history.h"
#include "query/moment.h"
#include "store/index/event_index.h"

namespace poolbook {
namespace {

ObjectId subject_of(const Stream& stream) {
  if (const auto* pool = std::get_if<PoolId>(&stream)) return object_id_of(*pool);
  if (const auto* cluster = std::get_if<ClusterId>(&stream)) return object_id_of(*cluster);
  return cluster_api_id("MachineHealthCheck", std::get<QualifiedName>(stream));
}

}  // namespace

WindowPage<AttributedItem> list_history(const ReadSnapshot& snapshot, const HistoryRequest& request) {
  // A cloud's events have no namespace, and one can speak of several tenants' instances.
  const auto read = request.visible.is_whole() ? read_joined_history : read_history;
  Page<HistoryItem> page = read(snapshot, request.stream, request.window, request.page, request.types);
  const ObjectId id = subject_of(request.stream);
  const auto* cluster = std::get_if<ClusterId>(&request.stream);
  const auto* pool = std::get_if<PoolId>(&request.stream);
  if (pool != nullptr && page.items.empty()) check_pool_is_known(snapshot, *pool);
  const bool is_known = pool != nullptr || !page.items.empty() || version_until(snapshot, id, snapshot.head().seq) ||
                        (cluster != nullptr && FleetAt{snapshot}.find_cluster(*cluster));
  if (!is_known) throw NotFoundError(fmt::format("the log holds no {} {}/{}", id.kind, id.ns, id.name));

  Attribution attribution{snapshot};
  const auto with_actor = [&](const HistoryItem& item) { return AttributedItem{item, attribution.actor_of(item)}; };
  const WindowCoverageReader recorded{snapshot, request.window};
  return {transformed(std::move(page), with_actor),
          cluster != nullptr ? recorded.of_cluster(*cluster) : recorded.of_object(id)};
}

WindowPage<SourceCoverage> list_coverage(const ReadSnapshot& snapshot, const CoverageRequest& request) {
  const auto is_wanted = [&](const SourceId& source) {
    return request.visible.includes(source.cluster().ns) && (!request.source || *request.source == source);
  };
  std::map<std::string, SourceCoverage> by_source;
  for (const CoverageSpan& span : read_coverage_spans(snapshot, request.window)) {
    if (is_wanted(span.coverage.source)) by_source[span.coverage.source.text()].push_back(span);
  }
  return {page_of(std::move(by_source), request.page),
          WindowCoverageReader{snapshot, request.window}.of_fleet(is_wanted)};
}

}  // namespace poolbook
