#include "query/pool_choice.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/errors.h"
#include "store/index/pool_index.h"

namespace poolbook {
namespace {

using PoolChoices = std::vector<AmbiguousPoolError::Choice>;

std::string ambiguity_in_words(const PoolChoices& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& [pool, cluster] : choices)
    words.push_back(fmt::format("a {} of cluster {}", pool.kind, cluster.name));
  return fmt::format("{} is {}: give its kind or its cluster", choices.front().pool.text(), fmt::join(words, ", and "));
}

PoolId choose_among_named(const ReadSnapshot& snapshot, const PoolName& name, Sequence seq, bool is_about_window) {
  if (name.kind) check_pool_kind(*name.kind);
  PoolId otherwise{name.name.ns, name.name.name, name.kind.value_or(std::string{machine_pool_kind})};
  if (name.kind && !is_workload_pool_kind(*name.kind) && !name.cluster) return otherwise;

  PoolReader reader{snapshot, seq};
  const std::vector<PoolId> named = reader.named(name.name);
  if (named.size() == 1 && !name.kind && !name.cluster) return named.front();
  const FleetFilter filter = FleetFilter::of_cluster(name.cluster);
  PoolChoices existing;
  PoolChoices all;
  for (const PoolId& id : named) {
    const std::optional<IndexedPool> pool = reader.pool(id);
    const ClusterId cluster = pool ? pool->cluster : cluster_after(snapshot, object_id_of(id), snapshot.head().seq);
    if (name.kind.value_or(id.kind) != id.kind || !filter.includes(cluster)) continue;
    if (id.kind == machine_pool_kind && (pool || is_about_window)) return id;
    all.push_back({id, cluster});
    if (pool) existing.push_back(all.back());
  }
  const PoolChoices& fitting = existing.empty() ? all : existing;
  const auto is_machine_pool = [](const auto& choice) { return choice.pool.kind == machine_pool_kind; };
  if (std::ranges::any_of(fitting, is_machine_pool)) return otherwise;
  if (fitting.size() > 1) throw AmbiguousPoolError(fitting);
  if (!fitting.empty()) return fitting.front().pool;
  // With a cluster that no such pool has, it cannot be taken for the one of another cluster.
  if (!named.empty() && name.cluster) otherwise.cluster = QualifiedName::from_text(*name.cluster).name;
  return otherwise;
}

}  // namespace

AmbiguousPoolError::AmbiguousPoolError(std::vector<Choice> fitting)
    : std::runtime_error(ambiguity_in_words(fitting)), choices(std::move(fitting)) {}

void check_pool_kind(std::string_view kind) {
  if (is_pool_kind(kind)) return;
  throw InputError(fmt::format("'kind' must be {}, {}, {}, {}, {} or the kind of a control plane, not '{}'",
                               machine_pool_kind, deployment_kind, machine_set_kind, node_pool_kind, node_group_kind,
                               kind));
}

PoolId choose_pool(const ReadSnapshot& snapshot, const PoolName& name) {
  return choose_among_named(snapshot, name, snapshot.head().seq, true);
}

PoolId choose_pool(const ReadSnapshot& snapshot, const PoolName& name, Sequence seq) {
  return choose_among_named(snapshot, name, seq, false);
}

}  // namespace poolbook
