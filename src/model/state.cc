#include "model/state.h"

#include <algorithm>
#include <utility>

namespace poolbook {
namespace {

const std::string& rank_of(const Member& member) { return member.pool; }
const std::string& rank_of(const auto& object) { return object.meta.name; }

// Entries under one key are kept in an order of their own, so that a scope that is loaded equals one that was built.
template <class T>
void set_link(Links<T>& index, const std::string& key, const T& entry, bool linked) {
  if (key.empty()) return;
  std::vector<const T*>& links = index[key];
  if (linked) {
    links.insert(std::ranges::find_if(links, [&](const T* other) { return rank_of(*other) >= rank_of(entry); }),
                 &entry);
  } else if (std::erase(links, &entry); links.empty()) {
    index.erase(key);
  }
}

template <class T>
std::span<const T* const> links_under(const Links<T>& index, const std::string& key) {
  const auto found = index.find(key);
  return found == index.end() ? std::span<const T* const>{} : found->second;
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  text.reserve(64);
  for (const std::string_view part : parts) text += part;
  return text;
}

}  // namespace

std::string cluster_scope(std::string_view cluster) { return joined({cluster_scope_prefix, cluster}); }

std::string_view cluster_of_scope(std::string_view scope) {
  return scope.starts_with(cluster_scope_prefix) ? scope.substr(cluster_scope_prefix.size()) : std::string_view{};
}

std::string infrastructure_scope(std::string_view ns) { return joined({"infrastructure ", ns}); }

std::string presence_scope(const ObjectId& id) {
  return joined({presence_scope_prefix, id.source, " ", id.group, " ", id.kind});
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
  for (const Node* node : links_under(nodes_by_provider_id_, provider_id)) {
    if (newest == nullptr || age(newest) < age(node)) newest = node;
  }
  return newest;
}

std::span<const Machine* const> Scope::machines_on(const std::string& node) const {
  return links_under(machines_by_node_, node);
}

std::span<const Member* const> Scope::members_with(const std::string& provider_id) const {
  return links_under(members_by_provider_id_, provider_id);
}

template <class T>
void Scope::link([[maybe_unused]] const T& entry, [[maybe_unused]] bool linked) {
  if constexpr (std::is_same_v<T, Node>) set_link(nodes_by_provider_id_, entry.provider_id, entry, linked);
  if constexpr (std::is_same_v<T, Member>) set_link(members_by_provider_id_, entry.provider_id, entry, linked);
  if constexpr (std::is_same_v<T, Machine>) set_link(machines_by_node_, entry.node, entry, linked);
}

bool Scope::put(const std::string& key, StateEntry entry) {
  return std::visit(
      [&]<class T>(T& value) {
        const auto [slot, is_new] = std::get<Table<T>>(tables_).try_emplace(key);
        if (!is_new) {
          if (slot->second == value) return false;
          link(slot->second, false);
        }
        slot->second = std::move(value);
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
