#include "model/state.h"

#include <fmt/core.h>

#include <utility>

namespace poolbook {
namespace {

const std::string& rank_of(const Member& member) { return member.pool; }
const std::string& rank_of(const auto& object) { return object.meta.name; }

// Entries under one key are kept in an order of their own, so that a scope that is loaded equals one that was built.
template <class T>
void set_link(std::multimap<std::string, const T*>& index, const std::string& key, const T& entry, bool linked) {
  if (key.empty()) return;
  auto [link, end] = index.equal_range(key);
  while (link != end && (linked ? rank_of(*link->second) < rank_of(entry) : link->second != &entry)) ++link;
  if (linked) {
    index.emplace_hint(link, key, &entry);
  } else {
    index.erase(link);
  }
}

}  // namespace

std::string cluster_scope(std::string_view cluster) { return fmt::format("{}{}", cluster_scope_prefix, cluster); }

std::string_view cluster_of_scope(std::string_view scope) {
  return scope.starts_with(cluster_scope_prefix) ? scope.substr(cluster_scope_prefix.size()) : std::string_view{};
}

std::string infrastructure_scope(std::string_view ns) { return fmt::format("infrastructure {}", ns); }

std::string presence_scope(const ObjectId& id) {
  return fmt::format("{}{} {} {}", presence_scope_prefix, id.source, id.group, id.kind);
}

std::string presence_key(const ObjectId& id) { return id.ns + '/' + id.name; }

std::string coverage_scope(std::string_view source) {
  return source == management_source || is_cloud_source(source) ? std::string{fleet_scope} : cluster_scope(source);
}

Scope::Scope() = default;
Scope::Scope(Scope&& other) noexcept = default;
Scope& Scope::operator=(Scope&& other) noexcept = default;
Scope::~Scope() = default;

const Node* Scope::node_with(const std::string& provider_id) const {
  const auto age = [](const Node* node) { return std::tie(node->meta.created_at, node->meta.name); };
  const Node* newest = nullptr;
  for (auto link = nodes_by_provider_id_.lower_bound(provider_id);
       link != nodes_by_provider_id_.end() && link->first == provider_id; ++link) {
    if (newest == nullptr || age(newest) < age(link->second)) newest = link->second;
  }
  return newest;
}

std::vector<const Machine*> Scope::machines_on(const std::string& node) const {
  std::vector<const Machine*> machines;
  for (auto [link, end] = machines_by_node_.equal_range(node); link != end; ++link) machines.push_back(link->second);
  return machines;
}

template <class T>
void Scope::link([[maybe_unused]] const T& entry, [[maybe_unused]] bool linked) {
  if constexpr (std::is_same_v<T, Node>) set_link(nodes_by_provider_id_, entry.provider_id, entry, linked);
  if constexpr (std::is_same_v<T, Member>) set_link(members_by_provider_id_, entry.provider_id, entry, linked);
  if constexpr (std::is_same_v<T, Machine>) set_link(machines_by_node_, entry.node, entry, linked);
}

bool Scope::put(const std::string& key, const StateEntry& entry) {
  return std::visit(
      [&]<class T>(const T& value) {
        const auto [slot, is_new] = std::get<Table<T>>(tables_).try_emplace(key, value);
        if (!is_new) {
          if (slot->second == value) return false;
          link(slot->second, false);
          slot->second = value;
        }
        link(slot->second, true);
        return true;
      },
      entry);
}

bool Scope::erase(std::size_t table, const std::string& key) {
  const auto erase_from = [&]<class T>(Table<T>& entries) {
    if (table_of<T>() != table) return false;
    const auto slot = entries.find(key);
    if (slot == entries.end()) return false;
    link(slot->second, false);
    entries.erase(slot);
    return true;
  };
  return std::apply([&](auto&... tables) { return (erase_from(tables) || ...); }, tables_);
}

std::size_t Scope::size() const {
  return std::apply([](const auto&... tables) { return (tables.size() + ...); }, tables_);
}

void Scope::for_each(const std::function<void(const std::string& key, const StateEntry& entry)>& visit) const {
  const auto visit_table = [&](const auto& entries) {
    for (const auto& [key, value] : entries) visit(key, value);
  };
  std::apply([&](const auto&... tables) { (visit_table(tables), ...); }, tables_);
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
  if (!scopes_[std::string{scope}].put(key, entry)) return;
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
