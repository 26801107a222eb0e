#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ingest/kubernetes/resource.h"
#include "model/submission.h"

namespace poolbook::kube {

// What the management cluster's objects say there is to watch. A watch that resumes sees none of them again, so this
// is kept under a cursor.
struct Roster {
  std::map<QualifiedName, std::string> clusters;  // To each one's uid.
  std::set<GroupKind> kinds;                      // That were ever referred to, or watched.

  // Takes note of Clusters, of MachinePools, and of a census of Clusters. Doing so twice changes nothing.
  void apply(const std::vector<Item>& items);

  [[nodiscard]] static Roster parse(const std::string& text);  // Empty text is an empty roster.
  [[nodiscard]] std::string text() const;
  bool operator==(const Roster&) const = default;
};

}  // namespace poolbook::kube
