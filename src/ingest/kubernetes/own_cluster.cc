#include "ingest/kubernetes/own_cluster.h"

#include "model/watch_cursor.h"

namespace poolbook::kube {

QualifiedName default_cluster_name(std::string_view context) {
  constexpr std::size_t longest_object_name = 253;
  if (context.empty()) return {"default", "in-cluster"};
  // EKS names a context by the cluster's ARN, which ends in the name that people use.
  if (context.starts_with("arn:")) context.remove_prefix(context.rfind('/') + 1);
  std::string name;
  for (const char c : lower_case(context.substr(0, longest_object_name))) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
      name += c;
    } else if (!name.empty() && (c == '-' || c == '.' || !name.ends_with('-'))) {
      name += c == '.' ? c : '-';
    }
  }
  name.erase(name.find_last_not_of("-.") + 1);
  return {"default", name.empty() ? "cluster" : name};
}

// The watch's cursor is not enough, since a Cluster can have had this name.
bool has_recorded_own_nodes(const QualifiedName& name, const std::function<std::string(const std::string&)>& cursor) {
  return cursor(own_cluster_key) == name.text() && !cursor(watch_cursor_key(name.text(), "", "Node", "")).empty();
}

}  // namespace poolbook::kube
