#pragma once

// One request to AWS and its answer, signed or not.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/fetch.h"

namespace poolbook::aws {

using Parameters = std::vector<std::pair<std::string_view, std::string>>;

// Returns a request of the Query protocol. libcurl signs these correctly only as a POST.
[[nodiscard]] FetchRequest form_request(std::string url, const Parameters& parameters);

// Sends a request and returns the reply, whatever its status. Throws NetworkError, or Error for a bad token.
[[nodiscard]] FetchReply ask(std::string_view action, FetchRequest request);

// Returns a message that starts with `action`, and gives AWS's own code and words.
[[nodiscard]] std::string describe_refusal(std::string_view action, const FetchReply& reply);

// Sends a request, and returns the body of its 2xx reply. Throws Error.
[[nodiscard]] std::string exchange(std::string_view action, FetchRequest request);

}  // namespace poolbook::aws
