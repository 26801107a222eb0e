#pragma once

// Chooses what to watch in a management cluster, from its API server's discovery documents.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ingest/kubernetes/resource.h"

namespace poolbook::kube {

class Discovery {
 public:
  // Wants Cluster API's own kinds, providers' pools, clusters and control planes by their names, and `referred_to`.
  explicit Discovery(std::set<GroupKind> referred_to) : referred_to_(std::move(referred_to)) {}

  // Returns the paths to read, given `/apis`: each version of each group that may have a wanted kind, the preferred
  // first. This and `add` throw InputError if `json` is not such a document.
  [[nodiscard]] std::vector<std::string> paths_in(std::string_view json) const;
  // Takes the documents at those paths, in that order.
  void add(std::string_view json);

  // Returns each wanted kind in the first version that serves it.
  [[nodiscard]] const std::map<GroupKind, Resource>& served() const { return served_; }

 private:
  [[nodiscard]] bool wants(const GroupKind& type) const;

  std::set<GroupKind> referred_to_;
  std::map<GroupKind, Resource> served_;
};

}  // namespace poolbook::kube
