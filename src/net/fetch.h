#pragma once

// Blocking HTTP requests through libcurl, for all that is not a Kubernetes API server.

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// No whole answer came.
struct NetworkError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct FetchRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // Each as `Name: value`.
  std::string body;
  std::string ca_file;  // Empty for the system's authorities.
  // If set, takes the body of a 2xx reply as it comes. What it throws ends the request and is thrown on.
  std::function<void(std::string_view)> on_body;
};

struct FetchReply {
  int status = 0;
  std::string body;
};

// Follows no redirect. Throws NetworkError, also for a body that is cut short.
[[nodiscard]] FetchReply fetch(const FetchRequest& request);

// For one segment of a path or one value of a query.
[[nodiscard]] std::string url_encoded(std::string_view text);

}  // namespace poolbook
