#include "projections/near_misses.h"

#include <algorithm>

namespace poolbook {
namespace {

// Takes the last letter off an ID, in lower case, or a whole run of slashes.
char take_last_letter(std::string_view& id) {
  const char letter = id.back();
  id.remove_suffix(1);
  while (letter == '/' && id.ends_with('/')) id.remove_suffix(1);
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// Orders IDs by their loose spelling, from the end. That is where they differ, so it seldom reads a second letter.
bool is_loosely_before(std::string_view a, std::string_view b) {
  while (a.ends_with('/')) a.remove_suffix(1);
  while (b.ends_with('/')) b.remove_suffix(1);
  while (!a.empty() && !b.empty()) {
    const char of_a = take_last_letter(a);
    const char of_b = take_last_letter(b);
    if (of_a != of_b) return of_a < of_b;
  }
  return !b.empty();
}

}  // namespace

// IDs are missing whenever instances are starting, so this runs often, and copies no Node's ID.
std::map<std::string_view, const Node*> nearly_matching_nodes(const PoolNodes& nodes, const Scope& cluster) {
  std::map<std::string_view, const Node*> found;
  if (nodes.missing_provider_ids.empty()) return found;
  std::vector<std::string_view> missing = nodes.missing_provider_ids;
  std::ranges::sort(missing, is_loosely_before);
  for (const auto& [name, node] : cluster.all<Node>()) {
    const std::string_view spelt = node.provider_id;
    for (const std::string_view id : std::ranges::equal_range(missing, spelt, is_loosely_before))
      found.emplace(id, &node);
  }
  return found;
}

}  // namespace poolbook
