#include "common/client.h"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "codec/json.h"
#include "model/errors.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

[[noreturn]] void throw_refusal(int status, const std::string& body) {
  std::string detail;
  try {
    detail = JsonDocument{body}.root()["detail"].text();
  } catch (const InputError&) {  // A proxy's answer, or that of something else than poolbook.
    detail.clear();
  }
  throw HttpError(status, detail.empty() ? fmt::format("the server answered with status {}", status) : detail);
}

}  // namespace

void Location::add_flags(Command& command) {
  command.flag("--data", "DIR", data, "The store's directory")
      .excludes(command.flag("--server", "URL", server, "A running poolbook; by default POOLBOOK_SERVER"));
}

void Location::require() {
  if (const char* url = std::getenv("POOLBOOK_SERVER"); url != nullptr && !is_given()) server = url;
  if (!is_given()) throw UsageError("give --data DIR or --server URL");
  while (server && server->ends_with('/')) server->pop_back();
}

std::string with_query(std::string path, const Query& query) {
  for (char separator = '?'; const auto& [name, value] : query) {
    if (value) path += fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_encoded(*value));
  }
  return path;
}

Client::Client(Location location) : location_(std::move(location)) {
  location_.require();
  if (location_.data) api_.emplace(Service{store_.emplace(*location_.data, Store::Mode::read)});
}

std::string Client::request(const std::string& method, const std::string& target, std::string body) const {
  std::string reply;
  exchange(method, target, std::move(body), [&](std::string_view part) { reply += part; });
  return reply;
}

void Client::exchange(const std::string& method, const std::string& target, std::string body,
                      const Send& on_part) const {
  if (api_) {
    const Request request{.method = method, .target = target, .read_body = [&] { return std::move(body); }};
    const Response response = api_->answer(request);
    if (response.status != 200) throw_refusal(response.status, response.body);
    return response.stream ? response.stream(on_part) : on_part(response.body);
  }
  try {
    const FetchReply reply = fetch({.method = method,
                                    .url = *location_.server + target,
                                    .headers = {"Content-Type: application/json"},
                                    .body = std::move(body),
                                    .on_body = on_part});
    if (reply.status != 200) throw_refusal(reply.status, reply.body);
  } catch (const NetworkError& failure) {
    throw NetworkError(fmt::format("no whole answer from {}: {}", *location_.server, failure.what()));
  }
}

}  // namespace poolbook
