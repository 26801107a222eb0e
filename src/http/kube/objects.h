#pragma once

#include "http/call.h"
#include "http/kube/path.h"
#include "query/objects_at.h"

namespace poolbook {

// Where the next page of a list starts. It keeps the moment of the first page, which `now` or `-2h` would not.
struct Continuation {
  Moment moment;
  std::string after;  // The `namespace/name` of the last object given.

  // Reads the parameter `continue`, if that is given. Throws InputError.
  [[nodiscard]] static std::optional<Continuation> of(const Call& call);
  [[nodiscard]] std::string text() const;
};

// Answers a path that names a resource, with one object or a list.
[[nodiscard]] Response objects_reply(const Call& call, const ObjectsAt& objects, const KubePath& path);

}  // namespace poolbook
