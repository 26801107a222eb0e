#include "model/state.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>

namespace poolbook {

// Entries by one of their members. Those under one key are kept in the order of `rank`, so that a scope that is loaded
// equals one that was built.
template <class T, auto rank>
class LinkIndex {
 public:
  void set(const std::string& key, const T& entry, bool linked) {
    if (key.empty()) return;
    auto& links = by_key_[key];
    const auto place = std::ranges::lower_bound(links, std::invoke(rank, &entry), {}, rank);
    if (linked) {
      links.insert(place, &entry);
    } else if (links.erase(std::find(place, links.end(), &entry)); links.empty()) {
      by_key_.erase(key);
    }
  }

  [[nodiscard]] std::span<const T* const> under(const std::string& key) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return {};
    return {found->second.data(), found->second.size()};
  }

 private:
  boost::unordered_flat_map<std::string, boost::container::small_vector<const T*, 1>, std::hash<std::string>> by_key_;
};

template <class T>
const std::string& name_in_meta(const T* object) {
  return object->meta.name;
}

namespace {

bool is_leaving(const Member& member) {
  return member.marked_since || member.retired_at || member.ended_at || member.deleted_while_retired;
}

std::string joined(std::initializer_list<std::string_view> parts) {
  std::string text;
  text.reserve(64);
  for (const std::string_view part : parts) text += part;
  return text;
}

}  // namespace

std::string cluster_scope(const ClusterId& cluster) { return joined({cluster_scope_prefix, cluster.text()}); }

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

struct Scope::Links {
  void set(const auto& /*entry*/, bool /*linked*/) {}

  void set(const Machine& machine, bool linked) { machines_by_node.set(machine.node, machine, linked); }

  void set(const Node& node, bool linked) {
    nodes_by_provider_id.set(node.provider_id, node, linked);
    set_unlisted(node, linked && !is_listed(node.provider_id));
  }

  void set(const Member& member, bool linked) {
    members_by_provider_id.set(member.provider_id, member, linked);
    if (!member.joined_at) awaited_by_pool.set(member.pool, member, linked);
    if (is_leaving(member)) leaving_by_pool.set(member.pool, member, linked);
    for (const Node* node : nodes_by_provider_id.under(member.provider_id))
      set_unlisted(*node, !is_listed(member.provider_id));
  }

  [[nodiscard]] bool is_listed(const std::string& provider_id) const {
    return std::ranges::any_of(members_by_provider_id.under(provider_id),
                               [](const Member* member) { return !member->retired_at; });
  }

  void set_unlisted(const Node& node, bool is_so) {
    is_so ? (void)unlisted_nodes.emplace(node.meta.name, &node) : (void)unlisted_nodes.erase(node.meta.name);
  }

  LinkIndex<Node, name_in_meta<Node>> nodes_by_provider_id;
  LinkIndex<Machine, name_in_meta<Machine>> machines_by_node;
  LinkIndex<Member, &Member::pool> members_by_provider_id;
  LinkIndex<Member, &Member::provider_id> awaited_by_pool;
  LinkIndex<Member, &Member::provider_id> leaving_by_pool;
  std::map<std::string_view, const Node*> unlisted_nodes;
};

Scope::Scope() : links_(std::make_unique<Links>()) {}
Scope::Scope(Scope&& other) noexcept = default;
Scope& Scope::operator=(Scope&& other) noexcept = default;
Scope::~Scope() = default;

const Node* Scope::node_with(const std::string& provider_id) const {
  const auto age = [](const Node* node) { return std::tie(node->meta.created_at, node->meta.name); };
  const Node* newest = nullptr;
  for (const Node* node : nodes_with(provider_id)) {
    if (newest == nullptr || age(newest) < age(node)) newest = node;
  }
  return newest;
}

std::span<const Node* const> Scope::nodes_with(const std::string& provider_id) const {
  return links_->nodes_by_provider_id.under(provider_id);
}

std::span<const Machine* const> Scope::machines_on(const std::string& node) const {
  return links_->machines_by_node.under(node);
}

std::span<const Member* const> Scope::members_with(const std::string& provider_id) const {
  return links_->members_by_provider_id.under(provider_id);
}

std::span<const Member* const> Scope::awaited_members(const std::string& pool) const {
  return links_->awaited_by_pool.under(pool);
}

std::span<const Member* const> Scope::leaving_members(const std::string& pool) const {
  return links_->leaving_by_pool.under(pool);
}

const std::map<std::string_view, const Node*>& Scope::unlisted_nodes() const { return links_->unlisted_nodes; }

bool Scope::put(const std::string& key, StateEntry entry) {
  return std::visit(
      [&]<class T>(T& value) {
        const auto [slot, is_new] = std::get<Table<T>>(tables_).try_emplace(key);
        if (!is_new) {
          if (slot->second == value) return false;
          links_->set(slot->second, false);
        }
        slot->second = std::move(value);
        links_->set(slot->second, true);
        return true;
      },
      entry);
}

bool Scope::erase(std::size_t table, const std::string& key) {
  const auto erase_from = [&]<class T>(Table<T>& entries) {
    if (table_of<T>() != table) return false;
    const auto slot = entries.find(key);
    if (slot == entries.end()) return false;
    links_->set(slot->second, false);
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
