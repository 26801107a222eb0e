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
  std::vector<const Node*> unlisted;
  for (const auto& [name, node] : cluster.unlisted_nodes()) unlisted.push_back(node);
  if (unlisted.empty()) return found;
  const auto spelling = [](const Node* node) { return std::string_view{node->provider_id}; };
  std::ranges::stable_sort(unlisted, is_loosely_before, spelling);
  for (const std::string_view id : nodes.missing_provider_ids) {
    const auto alike = std::ranges::equal_range(unlisted, id, is_loosely_before, spelling);
    if (!alike.empty()) found.emplace(id, alike.front());
  }
  return found;
}

}  // namespace poolbook
