#pragma once

// Requests and responses as routes see them, with nothing of the transport.

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

class JsonWriter;

// Whose share of the server a request counts against.
struct Claimant {
  std::string name;         // A caller, or else an address.
  bool is_lasting = false;  // The request is a stream or a wait.
  bool is_caller = false;   // Many senders may have one address, so only a caller has a share of memory.
};

struct Request {
  std::string method = "GET";
  std::string target;                                       // As it was sent: path and query, percent-encoded.
  std::map<std::string, std::string, std::less<>> headers;  // Names are in lower case.
  std::string peer;                                         // The client's IP address.
  // Counts the request among those of the claimant from here on, in place of an earlier call. Until then the server may
  // close its connection to make room. Throws HttpError if that claimant has its share of the connections.
  std::function<void(const Claimant&)> admit_as = [](const Claimant& /*claimant*/) {};
  // Reads the body, once. A request that is refused first costs no memory. Throws HttpError.
  std::function<std::string()> read_body = [] { return std::string{}; };
  // Claims this much memory in all, for the body and what is made of it, until the reply is sent. Throws HttpError.
  std::function<void(std::size_t total)> hold_bytes = [](std::size_t /*total*/) {};
  // Whether the client has left or the server is stopping, so that long work can end.
  std::function<bool()> is_abandoned = [] { return false; };

  // Returns an empty string if the header is absent.
  [[nodiscard]] std::string header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

// Sends the next part of a body. Throws if the client has left.
using Send = std::function<void(std::string_view part)>;

struct Response {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  // Replaces `body` for a reply of any length. If it throws, the reply is broken off so that it cannot pass for whole.
  std::function<void(const Send&)> stream;
  bool ends_connection = false;
};

// A refusal with a status of its own. The message is the problem's `detail`.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& detail) : runtime_error(detail), status(code) {}
  int status;
};

// Returns an RFC 9457 problem, with any members that `write_more` adds.
[[nodiscard]] Response problem(int status, std::string_view detail,
                               const std::function<void(JsonWriter&)>& write_more = {});

}  // namespace poolbook
