#pragma once

// Every type of action. Each rule is defined in the file of its name.

#include <array>
#include <vector>

#include "projections/actions/rule.h"

namespace poolbook {

extern const ActionRule<PoolSituation> set_node_refs;
extern const ActionRule<PoolSituation> patch_node;
extern const ActionRule<PoolSituation> delete_retired_node;
extern const ActionRule<PoolSituation> add_finalizer, remove_finalizer, create_launch_template, create_group,
    update_group, delete_group, sync_replicas_from_group;
extern const ActionRule<CheckSituation> mark_unhealthy;
extern const ActionRule<CheckSituation> remediate_machine;

inline constexpr std::array pool_action_rules{
    &set_node_refs,          &patch_node,      &delete_retired_node,      &add_finalizer,
    &create_launch_template, &create_group,    &sync_replicas_from_group, &update_group,
    &delete_group,           &remove_finalizer};
inline constexpr std::array check_action_rules{&mark_unhealthy, &remediate_machine};

struct ActionType {
  std::string_view name;
  Duration grace;
};

[[nodiscard]] std::vector<ActionType> action_types();
[[nodiscard]] Duration default_grace(std::string_view type);

}  // namespace poolbook
