#include "projections/engine/format1.h"

#include <algorithm>
#include <array>

#include "model/digest.h"
#include "projections/clouds/claims.h"
#include "projections/engine/rule_memory.h"
#include "projections/kinds/membership.h"
#include "projections/kinds/revisions.h"
#include "projections/members.h"
#include "projections/operations/follow.h"

namespace poolbook {
namespace {

// Format 1 kept all rule memory as Marks. This says which members of today's rows a Mark's members are. A name such as
// `pool object` stands for a text that holds both, with that separator between them.
struct MarkLayout {
  std::string_view key_part;
  std::string_view value;
  std::string_view text;
  std::string_view about;
};

// The first layout whose part is in the key applies. Memory that has none has only `time` and `seq`.
constexpr std::array mark_layouts{
    MarkLayout{"/CapacityLost/", "size"},
    MarkLayout{"/DeleteStuck/", "exists"},
    MarkLayout{"/NeverJoined/", "length"},
    MarkLayout{"/OutOfBandChange/changes", "resource_version", "what", "pool object"},
    MarkLayout{"/OutOfBandChange/writes", "resource_version", "user", "pool object"},
    MarkLayout{"/OutOfBandChange/resizes", "", "user", "pool"},
    MarkLayout{"/RefreshLoop/", "", "inputs"},
    MarkLayout{"/RemediationStorm/", "", "", "pool"},
    MarkLayout{"/ReplicaFight/", "size", "direction"},
    MarkLayout{"/ScaleStuck/closest", "gap", "", "goal"},
    MarkLayout{"/ScaleStuck/", "count", "message"},
    MarkLayout{"/ScalingOwnerIgnored/sizes", "size", "is_first"},
    MarkLayout{"/ScalingOwnerIgnored/", "", "user", "what"},
    MarkLayout{"/WrongVictim/", "size"},
    MarkLayout{"teardown/", "", "infrastructure_kind/infrastructure_name", "uid"},
    MarkLayout{"former voters", "", "name", "uid"},
};

RuleMemory memory_from_marks(std::string_view key, const Tally& tally) {
  const auto* found = std::ranges::find_if(
      mark_layouts, [&](const MarkLayout& layout) { return key.find(layout.key_part) != key.npos; });
  const MarkLayout layout = found != mark_layouts.end() ? *found : MarkLayout{};
  std::map<std::string_view, MemoryColumn> columns;
  const auto add_text = [&](std::string_view names, const std::string& text) {
    const std::size_t separator = names.find_first_of(" /");
    const std::size_t split = separator == names.npos ? text.npos : text.find(names[separator]);
    rule_memory::write(columns[names.substr(0, separator)], text.substr(0, split));
    if (separator != names.npos) rule_memory::write(columns[names.substr(separator + 1)], text.substr(split + 1));
    if (names.starts_with("is_")) rule_memory::write(columns[names], Count{text.empty() ? 0 : 1});
  };
  for (const Mark& mark : tally.marks) {
    rule_memory::write(columns["time"], mark.time);
    rule_memory::write(columns["seq"], mark.seq);
    rule_memory::write(columns[layout.value], mark.value);
    add_text(layout.text, mark.text);
    add_text(layout.about, mark.about);
  }
  columns.erase("");
  RuleMemory memory{.version = 1, .rows = std::ssize(tally.marks)};
  for (auto& [name, column] : columns) memory.columns.push_back({std::string{name}, column.numbers, column.texts});
  return memory;
}

// A running operation listed all the Nodes that it started with. Now only the difference from them is kept.
void upgrade_operation(const std::string& key, Operation operation, RuleContext& context) {
  const auto* pool = context.view.scope.find<Pool>(operation.pool.pool_key());
  if (pool == nullptr) return;
  for (const NodeRef& node : std::exchange(operation.first_nodes, {})) note_node_change(key, node, false, context);
  for (const Node* node : resolve_nodes(*pool, context.view).nodes)
    note_node_change(key, {node->meta.name, node->meta.uid}, true, context);
  context.put(key, std::move(operation));
}

void upgrade_topology(TopologyMemory memory, RuleContext& context) {
  for (const ClusterPart& part : std::exchange(memory.parts, {})) context.put(part_key(part), part);
  Sequence order;  // Each was started by an event of the base or before, so these sort before any new step.
  for (const TopologyStep& step : std::exchange(memory.steps, {}))
    context.put(step_key(step, order = order.next()), step);
  context.put("", std::move(memory));
}

void upgrade_cluster(RuleContext& context) {
  const Scope& scope = context.view.scope;
  for (const auto& [key, tally] : Table<Tally>{scope.all<Tally>()}) {
    context.put(key, memory_from_marks(key, tally));
    context.erase<Tally>(key);
  }
  for (const auto& [key, operation] : scope.all<Operation>()) upgrade_operation(key, operation, context);
  for (auto [key, action] : Table<Action>{scope.all<Action>()}) {
    action.remedy.node_refs.reset();
    context.put(key, std::move(action));
  }
  for (const auto& [key, suspicion] : scope.all<Suspicion>()) {
    if (key.find("/MembershipLag/") != key.npos)
      context.put(key, Suspicion{suspicion.since, to_hex(bytes_of(digest_of_parts({suspicion.fingerprint})))});
  }
}

// Format 1 had no pools but MachinePools, and no revisions. In any later format every Node is a member.
void unsettle_format1(RuleContext& context) {
  const Scope& scope = context.view.scope;
  for (const auto& [key, pool] : scope.all<Pool>()) {
    PoolMemory memory = memory_of(pool.key(), scope);
    if (pool.is_implied || memory.revised_by != Sequence{}) continue;
    memory.revised_at = context.view.now;
    memory.revised_by = memory.rollout_asked_by = pool.meta.changed_by;
    if (pool.rollout_after && pool.rollout_after->time <= context.view.now)
      memory.rolled_after = pool.rollout_after->time;
    context.put(key, std::move(memory));
    unsettle(nullptr, &pool, context);
    context.unsettled().pools.insert(pool.key());
  }
  for (const auto& [name, node] : scope.all<Node>()) {
    const auto is_current = [](const Member* member) { return member->node && !member->retired_at; };
    if (std::ranges::none_of(scope.index().members_on(name), is_current)) context.unsettled().nodes.insert(name);
  }
}

}  // namespace

void upgrade_rule_memory(State& state, Timestamp time) {
  World world{.state = std::move(state), .trigger = {.time = time}};
  std::vector<std::string> old_clusters;
  for (const auto& [name, scope] : world.state.scopes_starting(cluster_scope_prefix)) {
    // In format 1 every pool had some Marks, and no later format has any.
    if (!scope.all<Tally>().empty()) old_clusters.push_back(name);
  }
  for (const std::string& name : old_clusters) {
    RuleContext context{world, name};
    upgrade_cluster(context);
  }
  if (!old_clusters.empty()) add_missing_claims(world);
  world.settings = settings_of(world.state);
  for (const auto& [name, scope] : world.state.scopes_starting(cluster_scope_prefix)) {
    RuleContext context{world, name};
    if (const auto* memory = scope.find<TopologyMemory>()) upgrade_topology(*memory, context);
    unsettle_format1(context);
  }
  settle_members(world);
  (void)world.state.take_journal();
  state = std::move(world.state);
}

}  // namespace poolbook
