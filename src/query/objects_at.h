#pragma once

#include <set>
#include <string>
#include <vector>

#include "codec/kube/resources.h"
#include "model/visibility.h"
#include "query/moment.h"

namespace poolbook {

// One cluster's objects at one moment, as they were recorded. A read costs what existed then, whatever came and went
// before. Namespaces are not recorded: one stands for as long as it holds something that is.
class ObjectsAt {
 public:
  // `visible` is of that cluster's own namespaces.
  ObjectsAt(ReadSnapshot snapshot, std::string source, Moment moment, Visibility visible);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] Moment moment() const { return moment_; }

  // In order. They are the same at every moment, as clients keep them for hours.
  [[nodiscard]] std::vector<KubeResource> resources() const;

  // Those that exist, in one namespace or in all, in the order of their `text()`.
  [[nodiscard]] std::vector<QualifiedName> names(const KubeResource& resource,
                                                 const std::optional<std::string>& ns = {}) const;

  // Null if it does not exist.
  [[nodiscard]] Data find(const KubeResource& resource, const QualifiedName& name) const;
  // For one of `names`, which it does not look for again.
  [[nodiscard]] Data listed(const KubeResource& resource, const QualifiedName& name) const;

  // Why the objects may not be as they really were, if the moment is not covered in this namespace, or in all.
  [[nodiscard]] std::optional<std::string> doubt(const std::optional<std::string>& ns) const;

 private:
  [[nodiscard]] std::optional<std::string> doubt_of_source() const;
  [[nodiscard]] std::set<std::string> namespaces_left_out(const std::optional<std::string>& ns) const;
  [[nodiscard]] std::vector<QualifiedName> namespaces() const;

  ReadSnapshot snapshot_;
  std::string source_;
  Moment moment_;
  Visibility visible_;
};

}  // namespace poolbook
