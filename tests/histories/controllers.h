#pragma once

// What the cloud, the kubelets and the controllers do to bring a pool to what is asked of it.

#include "stage.h"

namespace poolbook::world {

// Gives each controller of the pool one turn, in the order in which a change travels. Each forgets its turn once in
// `forgets_one_in` times; 0 is never. Returns whether any of them wrote a line.
bool reconcile(Stage& stage, Cluster& cluster, Pool& pool, std::size_t forgets_one_in);

// Creates a pool that has `size` Nodes and nothing left to reconcile.
void create_settled(Stage& stage, Cluster& cluster, Pool& pool, int size);

// Registers a Ready Node for the instance.
Node& register_node(Stage& stage, Cluster& cluster, const Instance& instance);
// Returns the instance's Machine, which has not been written yet. `pool` is empty for a control plane's.
Machine& add_machine(Cluster& cluster, const Instance& instance, const std::string& pool);
void delete_node(Stage& stage, Cluster& cluster, const std::string& name);
void delete_machine(Stage& stage, Cluster& cluster, const std::string& name);

}  // namespace poolbook::world
