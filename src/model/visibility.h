#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace poolbook {

// The part of the fleet that someone may see.
struct Visibility {
  std::optional<std::set<std::string, std::less<>>> namespaces;  // Unset for all of it.

  [[nodiscard]] bool is_whole() const { return !namespaces; }
  // What has no namespace is only for those who see all.
  [[nodiscard]] bool includes(std::string_view ns) const { return !namespaces || namespaces->contains(ns); }
};

}  // namespace poolbook
