#pragma once

#include <set>
#include <string>
#include <vector>

#include "codec/kube/resources.h"
#include "model/visibility.h"
#include "query/moment.h"

namespace poolbook {

// One cluster's objects at one moment, as they were recorded. A read costs what existed then, whatever came and went
// before. Namespaces are not recorded, so a namespace exists for as long as it holds a recorded object.
class ObjectsAt {
 public:
  // `visible` names that cluster's own namespaces.
  ObjectsAt(ReadSnapshot snapshot, std::string source, Moment moment, Visibility visible);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] Moment moment() const { return moment_; }

  // Returns the resources in order. They are the same at every moment, as clients cache them for hours.
  [[nodiscard]] std::vector<KubeResource> resources() const;

  // Returns the names of the objects in one namespace or in all, in the order of their `text()`.
  [[nodiscard]] std::vector<QualifiedName> names(const KubeResource& resource,
                                                 const std::optional<std::string>& ns = {}) const;

  // Returns null if the object does not exist.
  [[nodiscard]] Data find(const KubeResource& resource, const QualifiedName& name) const;
  // Reads an object that `names` has listed. Throws StoreError if it is missing.
  [[nodiscard]] Data listed(const KubeResource& resource, const QualifiedName& name) const;

  // Returns why the objects may be out of date, if the moment is not covered in this namespace, or in all.
  [[nodiscard]] std::optional<std::string> coverage_warning(const std::optional<std::string>& ns) const;

 private:
  [[nodiscard]] std::optional<std::string> source_warning() const;
  [[nodiscard]] std::set<std::string> namespaces_left_out(const std::optional<std::string>& ns) const;
  [[nodiscard]] std::vector<QualifiedName> namespaces() const;

  ReadSnapshot snapshot_;
  std::string source_;
  Moment moment_;
  Visibility visible_;
};

}  // namespace poolbook
