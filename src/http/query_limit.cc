#include "http/query_limit.h"

#include <fmt/core.h>

namespace poolbook {
namespace {

constexpr std::chrono::milliseconds between_looks_at_client{500};  // Each is a system call.

}  // namespace

void QueryLimit::check() {
  const Clock::time_point now = Clock::now();
  if (timeout_ != Duration{} && now - start_ > timeout_) {
    throw HttpError(503, fmt::format("the query ran past the limit of {}: narrow it, or raise serve's --query-timeout",
                                     format_duration(timeout_)));
  }
  if (now - client_seen_ < between_looks_at_client) return;
  client_seen_ = now;
  if (request_.is_abandoned()) throw HttpError(503, "the client has left, or the server is stopping");
}

}  // namespace poolbook
