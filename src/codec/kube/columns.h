#pragma once

// The columns that an API server gives kubectl for each kind.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json.h"
#include "codec/kube/resources.h"

namespace poolbook {

struct KubeColumn {
  std::string_view name;
  std::string_view type = "string";
  // Returns the cell as JSON. Ages count up to `now`.
  std::function<std::string(Json object, Timestamp now)> cell;
  bool is_wide = false;  // Only for `-o wide`.
};

// A kind that is not known has a name and an age, like a CRD without printer columns.
[[nodiscard]] std::vector<KubeColumn> columns_of(const KubeResource& resource, std::string_view version);

}  // namespace poolbook
