#include "http/kube/path.h"

#include <algorithm>

namespace poolbook {

KubePath KubePath::parse(std::string_view text) {
  const auto take = [&] {
    const std::string_view segment = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(text.size(), segment.size() + 1));
    return std::string{segment};
  };
  KubePath path{.root = take()};
  if (path.root != "api" && path.root != "apis") return path;
  if (path.root == "apis") path.group = take();
  path.version = take();
  path.resource = take();
  path.name = take();
  if (path.resource == "namespaces" && !text.empty()) {
    path.ns = path.name;
    path.resource = take();
    path.name = take();
  }
  path.subresource = text;
  return path;
}

std::optional<std::string> KubePath::named_namespace() const {
  return !ns && resource == "namespaces" && !name.empty() ? name : ns;
}

}  // namespace poolbook
