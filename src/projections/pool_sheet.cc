#include "projections/pool_sheet.h"

#include <algorithm>

#include "model/group_claims.h"
#include "model/places.h"
#include "projections/providers/provider.h"

namespace poolbook {
namespace {

constexpr std::size_t max_sheet_instances = 200;

Node outline_of(const Node& node) {
  return {.meta = {.name = node.meta.name, .uid = node.meta.uid},
          .provider_id = node.provider_id,
          .version = node.version,
          .zone = node.zone,
          .ready = node.ready,
          .cordoned = node.cordoned};
}

Pool outline_of(Pool pool) {
  pool.meta.changed_by = {};
  for (NodeRef& ref : pool.reported.node_refs) ref.uid.clear();
  return pool;
}

bool names_anothers_group(const Pool& pool, const State& state) {
  const auto groups = entries_under(state.scope(cloud_scope).all<CloudGroup>(), pool.infrastructure_name);
  const auto* object = state.scope(infrastructure_scope(pool.meta.ns)).find<InfraPool>(infrastructure_key(pool));
  return object != nullptr && std::ranges::any_of(std::views::values(groups), [&](const CloudGroup& group) {
           return may_be_one_place(object->group_source, group.source) &&
                  is_anothers_group(pool.meta.ns, group.meta.name, group.source, state);
         });
}

void add_infrastructure(const Pool& pool, const State& state, Sheet& sheet) {
  const std::string home = infrastructure_scope(pool.meta.ns);
  const auto* object = state.scope(home).find<InfraPool>(infrastructure_key(pool));
  if (object == nullptr) return;
  sheet.push_back({home, infrastructure_key(pool), *object});
  std::get<InfraPool>(sheet.back().entry).provider_ids.clear();
  for (const auto& [key, group] : entries_under(state.scope(cloud_scope).all<CloudGroup>(), pool.infrastructure_name)) {
    sheet.push_back({std::string{cloud_scope}, key,
                     CloudGroup{group.meta, group.source, group.desired_size, group.being_deleted, group.shape}});
  }
  for (const auto& [source, coverage] : state.scope(fleet_scope).all<Coverage>()) {
    if (is_cloud_source(source)) sheet.push_back({std::string{fleet_scope}, source, coverage});
  }
}

}  // namespace

Sheet sheet_of(const Unit& pool, const State& state) {
  const Scope& scope = state.scope(pool.scope);
  const auto* facts = scope.find<Pool>(pool.name);
  const auto* coverage = scope.find<Coverage>(cluster_of_scope(pool.scope).text());
  if (facts == nullptr || coverage == nullptr || !coverage->covered || facts->provider_ids.size() > max_sheet_instances)
    return {};
  if (names_anothers_group(*facts, state)) return {};
  Sheet sheet;
  sheet.reserve(facts->provider_ids.size() + 6);
  sheet.push_back({pool.scope, coverage->source.text(), *coverage});
  for (const auto& [name, cluster] : scope.all<Cluster>())
    sheet.push_back(
        {"", name,
         Cluster{.meta = {.paused = cluster.meta.paused}, .infrastructure_ready = cluster.infrastructure_ready}});
  sheet.push_back({"", pool.name, outline_of(*facts)});
  for (const std::string& provider_id : facts->provider_ids) {
    if (const Node* node = scope.node_with(provider_id)) sheet.push_back({"", node->meta.name, outline_of(*node)});
  }
  add_infrastructure(*facts, state, sheet);
  return sheet;
}

bool may_change_sheets(const Change& change) {
  const auto* version = std::get_if<Version>(&change);
  if (version == nullptr) return std::holds_alternative<Coverage>(change);
  return !std::holds_alternative<Machine>(version->facts) && !std::holds_alternative<HealthCheck>(version->facts);
}

State state_of(Sheet sheet) {
  State::Scopes scopes;
  for (Scope* scope = nullptr; SheetEntry & each : sheet) {
    if (scope == nullptr || !each.scope.empty()) scope = &scopes[each.scope];
    scope->put(each.key, std::move(each.entry));
  }
  return State{std::move(scopes)};
}

}  // namespace poolbook
