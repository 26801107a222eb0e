#pragma once

#include <string>
#include <vector>

#include "codec/kube/columns.h"
#include "http/call.h"

namespace poolbook {

// How a client wants objects: as they are, or as the rows of a Table.
class KubeForm {
 public:
  // `recorded_version` chooses the columns, and ages count up to `now`. Throws HttpError if the client takes no JSON.
  KubeForm(const Call& call, const KubeResource& resource, std::string_view asked_version,
           std::string_view recorded_version, Timestamp now);

  [[nodiscard]] bool is_table() const { return !columns_.empty(); }

  // A list is its start, its items with commas between them, and its end. `next` is empty on the last page.
  [[nodiscard]] const std::string& list_start() const { return list_start_; }
  [[nodiscard]] std::string item(const std::string& recorded, Json object) const;
  [[nodiscard]] static std::string list_end(std::string_view next);

 private:
  std::vector<KubeColumn> columns_;
  std::string row_object_;  // The value of `includeObject`.
  std::string list_start_;
  Timestamp now_;
};

}  // namespace poolbook
