#include "projections/operations/follow.h"

#include <fmt/core.h>

#include <algorithm>

#include "projections/operations/convergence.h"
#include "projections/versions.h"
#include "projections/wording.h"

namespace poolbook {
namespace {

constexpr std::array operation_types{Operation::Type::scale, Operation::Type::upgrade};

std::string operation_key(const Pool& pool, Operation::Type type) {
  return fmt::format("{}/{}", pool.meta.name, name_of(type));
}

FieldValue field_behind(Operation::Type type, const Pool& pool) {
  return type == Operation::Type::scale ? FieldValue{.number = pool.replicas} : FieldValue{.text = pool.version};
}

// A running upgrade is always to the pool's version, since a change of that supersedes it.
std::string_view version_behind(Operation::Type type, const Pool& pool) {
  return type == Operation::Type::upgrade ? version_asked_of(pool) : std::string_view{};
}

std::vector<NodeRef> roster_of(const PoolNodes& nodes) {
  std::vector<NodeRef> member_change;
  member_change.reserve(nodes.nodes.size());
  for (const Node* node : nodes.nodes) member_change.push_back({node->meta.name, node->meta.uid});
  std::ranges::sort(member_change);
  return member_change;
}

std::vector<std::string> names_only_in(const std::vector<NodeRef>& member_change, const std::vector<NodeRef>& other) {
  std::vector<std::string> names;
  for (const NodeRef& node : member_change) {
    if (!std::ranges::binary_search(other, node)) names.push_back(node.name);
  }
  return names;
}

void open_operation(Operation::Type type, const Pool& before, const Pool& after, Turn& turn) {
  const PoolNodes nodes = resolve_nodes(before, turn.view);
  const bool covered = Convergence{turn.view, before, nodes, ""}.is_covered();
  turn.remember(operation_key(after, type),
                Operation{.type = type,
                          .pool = turn.view.subject("MachinePool", after.meta),
                          .old_value = field_behind(type, before),
                          .new_value = field_behind(type, after),
                          .opened_at = turn.view.now,
                          .opened_by = turn.cause(),
                          .found_after = turn.found_after(),
                          .lowest_ready = covered ? std::optional{nodes.ready} : std::nullopt,
                          .covered = covered,
                          .first_nodes = roster_of(nodes)});
}

void end_operation(Operation operation, Operation::State outcome, const Pool& pool, Turn& turn) {
  const std::string key = operation_key(pool, operation.type);
  operation.state = outcome;
  operation.closed_at = turn.view.now;
  operation.progress = progress_of(operation, pool, turn.view);
  operation.first_nodes.clear();
  turn.remember(key, std::move(operation));
  turn.forget<Operation>(key);
}

void tell_converged(const Operation& operation, Turn& turn) {
  const FieldValue& goal = operation.new_value;
  turn.tell({.type = goal.number ? HistoryType::scale_converged : HistoryType::upgrade_converged,
             .subject = operation.pool,
             .summary = fmt::format("MachinePool {} finished its {} to {} in {}", operation.pool.name,
                                    name_of(operation.type), goal.number ? std::to_string(*goal.number) : goal.text,
                                    rounded(turn.view.now - operation.opened_at)),
             .by_timeout = true,
             .pool = turn.view.pool_id(operation.pool.name)});
}

}  // namespace

Progress progress_of(const Operation& operation, const Pool& pool, const ClusterView& view) {
  const PoolNodes nodes = resolve_nodes(pool, view);
  const std::vector<NodeRef> member_change = roster_of(nodes);
  const Convergence convergence{view, pool, nodes, version_behind(operation.type, pool)};
  return {.nodes_added = names_only_in(member_change, operation.first_nodes),
          .nodes_removed = names_only_in(operation.first_nodes, member_change),
          .stragglers = convergence.stragglers(),
          .missing = convergence.missing()};
}

void note_operations(const Pool& before, const Pool* after, Turn& turn) {
  const bool is_going = after == nullptr || after->meta.deleting_since;
  for (const Operation::Type type : operation_types) {
    if (!is_going && field_behind(type, before) == field_behind(type, *after)) continue;
    if (const auto* running = turn.view.scope.find<Operation>(operation_key(before, type))) {
      end_operation(*running, is_going ? Operation::State::abandoned : Operation::State::superseded, before, turn);
    }
    // A field that was taken out leaves nothing to converge on.
    if (!is_going && field_behind(type, *after) != FieldValue{}) open_operation(type, before, *after, turn);
  }
}

void follow_operations(const Pool& pool, const PoolNodes& nodes, Turn& turn) {
  for (const Operation::Type type : operation_types) {
    const std::string key = operation_key(pool, type);
    const auto* running = turn.view.scope.find<Operation>(key);
    if (running == nullptr) continue;
    const Convergence convergence{turn.view, pool, nodes, version_behind(type, pool)};
    const bool covered = convergence.is_covered();
    const bool is_new_low = covered && (!running->lowest_ready || nodes.ready < *running->lowest_ready);
    const bool is_new_gap = !covered && running->covered;
    const bool is_reached = convergence.is_reached();
    if (!is_new_low && !is_new_gap && !is_reached) continue;

    Operation operation = *running;
    if (is_new_low) operation.lowest_ready = nodes.ready;
    if (is_new_gap) operation.covered = false;
    if (is_reached) {
      tell_converged(operation, turn);
      end_operation(std::move(operation), Operation::State::converged, pool, turn);
    } else {
      turn.remember(key, std::move(operation));
    }
  }
}

}  // namespace poolbook
