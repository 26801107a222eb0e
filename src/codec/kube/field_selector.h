#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codec/json.h"
#include "codec/kube/resources.h"

namespace poolbook {

// Returns the value at a path such as `spec.replicas`. A step `[Ready]` takes the item of a list with that `type`, or
// the member of that name, which may hold dots: `status.conditions[Ready].status`.
[[nodiscard]] Json field_at(Json object, std::string_view path);

// Returns a string as it is, any other value as JSON, and the empty string for one that is absent.
[[nodiscard]] std::string field_text(Json value);

// A Kubernetes field selector. With no term it matches everything.
class FieldSelector {
 public:
  // Reads kubectl's syntax: `a.b=c,d!=e`. Throws InputError, also for a field that `resource` is not selected by.
  FieldSelector(std::string_view text, const KubeResource& resource);

  [[nodiscard]] bool matches(Json object) const;

 private:
  struct Term {
    std::string field;
    std::string value;
    bool is_negated = false;
  };
  std::vector<Term> terms_;
};

}  // namespace poolbook
