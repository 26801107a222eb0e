#pragma once

#include <optional>
#include <stdexcept>
#include <string_view>

#include "model/time.h"

namespace poolbook::kube {

enum HttpStatus {
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  gone = 410,
  too_many_requests = 429,
  server_error = 500,
};

// A request got no answer, or one other than 200. The message is safe to log.
struct RequestError : std::runtime_error {
  using std::runtime_error::runtime_error;

  int status = 0;  // Zero without an answer.
  std::optional<Duration> retry_after;
  bool timed_out = false;  // The server may have been gone for a while.
};

// Returns the error that a status code and a body amount to. Only a Kubernetes Status is quoted.
[[nodiscard]] RequestError refusal(int status, std::string_view body);

}  // namespace poolbook::kube
