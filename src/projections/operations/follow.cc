#include "projections/operations/follow.h"

#include <fmt/core.h>

#include <algorithm>

#include "projections/kinds/pool_kind.h"
#include "projections/operations/convergence.h"
#include "projections/versions.h"
#include "projections/wording.h"

namespace poolbook {
namespace {

constexpr std::array operation_types{Operation::Type::scale, Operation::Type::upgrade, Operation::Type::rollout};

// A rollout has no one field.
FieldValue field_behind(Operation::Type type, const Pool& pool) {
  if (type == Operation::Type::rollout) return {};
  return type == Operation::Type::scale ? FieldValue{.number = pool.replicas} : FieldValue{.text = pool.version};
}

// A running upgrade is always to the pool's version, since a change of that version supersedes it.
Goal goal_of(const Operation& operation, const Pool& pool) {
  return {operation.type == Operation::Type::upgrade ? version_asked_of(pool) : "", !operation.fields.empty()};
}

void open_operation(Operation operation, const Pool& before, const Pool& after, RuleContext& context) {
  const Convergence convergence{context.view, before, {}};
  operation.pool = context.view.subject(after);
  operation.opened_at = context.view.now;
  operation.found_after = context.world.trigger.found_after;
  operation.covered = convergence.is_covered();
  if (operation.covered) operation.lowest_ready = convergence.ready();
  if (operation.type != Operation::Type::scale) operation.strategy = after.strategy;
  const std::string key = operation_key(after.key(), operation.type);
  context.put(key, std::move(operation));
}

// The operation is written once more as it ends, for the index to keep.
void end_operation(Operation operation, Operation::State outcome, const Pool& pool, RuleContext& context) {
  const std::string key = operation_key(pool.key(), operation.type);
  operation.state = outcome;
  operation.closed_at = context.view.now;
  operation.progress = progress_of(operation, pool, context.view);
  context.put(key, std::move(operation));
  context.erase<Operation>(key);
  context.erase_under<OperationNode>(key);
}

void add_converged_item(const Operation& operation, RuleContext& context) {
  using enum HistoryType;
  const bool is_rollout = operation.type == Operation::Type::rollout;
  context.add_history(
      {.type = std::array{scale_converged, upgrade_converged, rollout_converged}.at(
           static_cast<std::size_t>(operation.type)),
       .subject = operation.pool,
       .summary = fmt::format("{} {} finished its {}{} in {}", operation.pool.kind, operation.pool.name,
                              name_of(operation.type), is_rollout ? "" : " to " + operation.new_value.in_words(),
                              rounded(context.view.now - operation.opened_at)),
       .by_timeout = true,
       .pool = operation.pool.pool_id(),
       .cluster = context.view.name});
}

}  // namespace

Progress progress_of(const Operation& operation, const Pool& pool, const ClusterView& view) {
  const Convergence convergence{view, pool, goal_of(operation, pool)};
  Progress progress{.stragglers = convergence.stragglers(),
                    .missing = convergence.missing(),
                    .up_to_date = view.scope.index().counts_of(pool.key()).up_to_date()};
  for (const auto& [key, row] :
       entries_under(view.scope.all<OperationNode>(), operation_key(pool.key(), operation.type)))
    (row.added ? progress.nodes_added : progress.nodes_removed).push_back(row.node.name);
  std::ranges::sort(progress.nodes_added);
  std::ranges::sort(progress.nodes_removed);
  return progress;
}

void open_and_end_operations(const Pool& before, const Pool* after, RuleContext& context) {
  const bool is_going = after == nullptr || after->meta.deleting_since;
  for (const Operation::Type type : operation_types) {
    if (!is_going && field_behind(type, before) == field_behind(type, *after)) continue;
    if (const auto* running = context.view.scope.find<Operation>(operation_key(before.key(), type)))
      end_operation(*running, is_going ? Operation::State::abandoned : Operation::State::superseded, before, context);
    // A field that was taken out leaves nothing to converge on.
    if (is_going || field_behind(type, *after) == FieldValue{}) continue;
    if (type == Operation::Type::upgrade && !kind_of(before).rolls_out) continue;
    open_operation({.type = type,
                    .old_value = field_behind(type, before),
                    .new_value = field_behind(type, *after),
                    .opened_by = context.cause()},
                   before, *after, context);
  }
}

void open_rollout(Operation rollout, const Pool& before, const Pool& after, RuleContext& context) {
  if (!kind_of(after).rolls_out || after.meta.deleting_since) return;
  for (const Operation::Type type : {Operation::Type::upgrade, Operation::Type::rollout}) {
    const std::string key = operation_key(after.key(), type);
    const auto* running = context.view.scope.find<Operation>(key);
    if (running != nullptr && running->opened_by == rollout.opened_by) {
      Operation joined = *running;
      joined.fields.insert(joined.fields.end(), rollout.fields.begin(), rollout.fields.end());
      return context.put(key, std::move(joined));
    }
    if (running != nullptr && type == Operation::Type::rollout)
      end_operation(*running, Operation::State::superseded, before, context);
  }
  open_operation(std::move(rollout), before, after, context);
}

void follow_operations(const Pool& pool, RuleContext& context) {
  for (const Operation::Type type : operation_types) {
    const std::string key = operation_key(pool.key(), type);
    const auto* running = context.view.scope.find<Operation>(key);
    if (running == nullptr) continue;
    const Convergence convergence{context.view, pool, goal_of(*running, pool)};
    Operation operation = *running;
    if (convergence.is_covered()) {
      operation.lowest_ready = std::min(convergence.ready(), operation.lowest_ready.value_or(convergence.ready()));
    } else {
      operation.covered = false;
    }
    if (convergence.is_reached()) {
      add_converged_item(operation, context);
      end_operation(std::move(operation), Operation::State::converged, pool, context);
    } else {
      context.put(key, std::move(operation));
    }
  }
}

void note_node_change(const PoolKey& pool, const std::optional<NodeRef>& left, const std::optional<NodeRef>& joined,
                      RuleContext& context) {
  for (const auto& [key, operation] : entries_under(context.view.scope.all<Operation>(), pool)) {
    if (left) note_node_change(key, *left, false, context);
    if (joined) note_node_change(key, *joined, true, context);
  }
}

void note_node_change(const std::string& operation, const NodeRef& node, bool joined, RuleContext& context) {
  const std::string key = operation_node_key(operation, node);
  // A Node that comes and goes, or goes and comes back, is no difference.
  if (context.view.scope.find<OperationNode>(key) != nullptr) return context.erase<OperationNode>(key);
  context.put(key, OperationNode{node, joined});
}

}  // namespace poolbook
