#include "store/index/long_lists.h"

#include "store/keys.h"

namespace poolbook {
namespace {

constexpr std::string_view end_of_list = "\xff";  // No item is this: it is not UTF-8, and a NodeRef is longer.

void for_each_long_list(StateEntry& entry, const auto& visit) {
  if (auto* pool = std::get_if<Pool>(&entry)) {
    visit(pool->provider_ids);
    visit(pool->reported.node_refs);
  } else if (auto* infrastructure = std::get_if<InfraPool>(&entry)) {
    visit(infrastructure->provider_ids);
  } else if (auto* group = std::get_if<CloudGroup>(&entry)) {
    visit(group->instances);
    visit(group->in_service);
  }
}

std::string list_item_of(std::string& id) { return std::move(id); }
std::string list_item_of(const NodeRef& ref) { return Key{}.name(ref.name).name(ref.uid).string(); }

void read_list_item(std::string_view item, std::string& id) { id = item; }
void read_list_item(std::string_view item, NodeRef& ref) {
  ref.name = take_name(item);
  ref.uid = take_name(item);
}

}  // namespace

bool has_long_lists(std::size_t table) {
  return table == table_of<Pool>() || table == table_of<InfraPool>() || table == table_of<CloudGroup>();
}

std::vector<std::string> take_long_lists(StateEntry& entry) {
  std::vector<std::string> items;
  for_each_long_list(entry, [&](auto& list) {
    for (auto& element : list) items.push_back(list_item_of(element));
    items.emplace_back(end_of_list);
    list.clear();
  });
  return items;
}

void restore_long_lists(StateEntry& entry, const std::vector<std::string_view>& items) {
  auto next = items.begin();
  for_each_long_list(entry, [&](auto& list) {
    while (next != items.end()) {
      const std::string_view item = *next++;
      if (item == end_of_list) break;
      read_list_item(item, list.emplace_back());
    }
  });
}

}  // namespace poolbook
