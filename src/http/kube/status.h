#pragma once

// Refusals and warnings in the forms that Kubernetes' clients read.

#include <string_view>

#include "http/message.h"

namespace poolbook {

// Returns whether the request is for a path under /kube.
[[nodiscard]] bool is_for_kube(const Request& request);

// Returns a Kubernetes Status, which takes the place of a problem under /kube.
[[nodiscard]] Response kube_refusal(const Request& request, int status, std::string_view message);

// Adds a header that kubectl prints. The text can be anything.
void add_warning(Response& response, std::string_view text);

}  // namespace poolbook
