#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace poolbook {

// A path of the Kubernetes API, from its root, such as `apis/apps/v1/namespaces/shop/deployments/cart`.
// It has as many of these parts as it is long.
struct KubePath {
  std::string root;  // `api`, `apis`, `version` or anything else.
  std::string group;
  std::string version;
  std::optional<std::string> ns;
  std::string resource;
  std::string name;
  std::string subresource;

  [[nodiscard]] static KubePath parse(std::string_view text);

  // Returns the namespace that the path lies in, or the Namespace that it names.
  [[nodiscard]] std::optional<std::string> named_namespace() const;
};

}  // namespace poolbook
