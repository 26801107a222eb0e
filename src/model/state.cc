#include "model/state.h"

#include <algorithm>
#include <utility>

namespace poolbook {

namespace {

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  text.reserve(64);
  for (const std::string_view part : parts) text += part;
  return text;
}

}  // namespace

std::string cluster_scope(const ClusterId& cluster) { return joined({cluster_scope_prefix, cluster.text()}); }

std::string cluster_scopes_of(std::string_view ns) { return joined({cluster_scope_prefix, ns, ns.empty() ? "" : "/"}); }

ClusterId cluster_of_scope(std::string_view scope) {
  return scope.starts_with(cluster_scope_prefix) ? ClusterId::from_text(scope.substr(cluster_scope_prefix.size()))
                                                 : ClusterId{};
}

std::string infrastructure_scope(std::string_view ns) { return joined({"infrastructure ", ns}); }

std::string presence_scope(const ObjectId& id) {
  return joined({presence_scope_prefix, id.source, " ", id.group, " ", id.kind});
}

std::string presence_key(const ObjectId& id) { return id.ns + '/' + id.name; }

std::string coverage_scope(std::string_view source) {
  return source == management_source || is_cloud_source(source) ? std::string{fleet_scope}
                                                                : joined({cluster_scope_prefix, source});
}

const ClusterIndex& Scope::index() const {
  static const ClusterIndex empty;
  if (index_) return *index_;
  if (size() == 0) return empty;  // All threads share one empty scope.
  index_ = std::make_unique<ClusterIndex>();
  for_each([&](const std::string& key, const auto& entry) { index_->set(key, entry, true); });
  return *index_;
}

const Node* Scope::node_with(std::string_view provider_id) const {
  const auto nodes = index().nodes_with(provider_id);
  const auto age = [](const Node* node) { return std::tie(node->meta.created_at, node->meta.name); };
  return nodes.empty() ? nullptr : std::ranges::max(nodes, {}, age);
}

bool Scope::put(const std::string& key, StateEntry entry) {
  return std::visit(
      [&]<class T>(T& value) {
        const auto [slot, is_new] = std::get<Table<T>>(tables_).try_emplace(key);
        if (!is_new) {
          if (slot->second == value) return false;
          if (index_) index_->set(slot->first, slot->second, false);
        }
        slot->second = std::move(value);
        if (index_) index_->set(slot->first, slot->second, true);
        return true;
      },
      entry);
}

bool Scope::erase(std::size_t table, const std::string& key) {
  const auto erase_from = [&]<class T>(Table<T>& entries) {
    if (table_of<T>() != table) return false;
    const auto slot = entries.find(key);
    if (slot == entries.end()) return false;
    if (index_) index_->set(slot->first, slot->second, false);
    entries.erase(slot);
    return true;
  };
  return std::apply([&](auto&... tables) { return (erase_from(tables) || ...); }, tables_);
}

std::size_t Scope::size() const {
  return std::apply([](const auto&... tables) { return (tables.size() + ...); }, tables_);
}

const Scope& State::scope(std::string_view name) const {
  static const Scope empty;
  const auto found = scopes_.find(name);
  return found == scopes_.end() ? empty : found->second;
}

std::ranges::subrange<State::Scopes::const_iterator> State::scopes_starting(std::string_view prefix) const {
  // No name holds the byte 0xff, which is not UTF-8.
  return {scopes_.lower_bound(prefix), scopes_.lower_bound(std::string{prefix} + '\xff')};
}

const Coverage* State::coverage(std::string_view source) const {
  return scope(coverage_scope(source)).find<Coverage>(source);
}

bool State::is_covered(std::string_view source) const {
  const Coverage* known = coverage(source);
  return known != nullptr && known->covered;
}

const Presence* State::presence(const ObjectId& id) const {
  return scope(presence_scope(id)).find<Presence>(presence_key(id));
}

void State::adopt(std::string name, Scope scope) {
  scopes_.erase(name);
  if (scope.size() != 0) scopes_.emplace(std::move(name), std::move(scope));
}

void State::put(std::string_view scope, const std::string& key, StateEntry entry) {
  const auto known = scopes_.find(scope);
  if (!(known != scopes_.end() ? known->second : scopes_[std::string{scope}]).put(key, entry)) return;
  const std::size_t table = entry.index();
  journal_.push_back({std::string{scope}, journal_seq_, table, key, std::move(entry)});
}

void State::erase(std::string_view scope, std::size_t table, const std::string& key) {
  // The arguments may be parts of the entry.
  EntryChange change{std::string{scope}, journal_seq_, table, key, std::nullopt};
  const auto found = scopes_.find(scope);
  if (found != scopes_.end() && found->second.erase(table, change.key)) journal_.push_back(std::move(change));
}

std::vector<EntryChange> State::take_journal() {
  // Scopes that have run empty go here, when no rule holds a reference to one.
  for (const EntryChange& change : journal_) {
    if (!change.entry && scope(change.scope).size() == 0) scopes_.erase(change.scope);
  }
  return std::exchange(journal_, {});
}

}  // namespace poolbook
