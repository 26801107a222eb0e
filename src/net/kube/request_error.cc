#include "net/kube/request_error.h"

#include <fmt/core.h>

#include "codec/json.h"
#include "model/errors.h"
#include "model/names.h"

namespace poolbook::kube {
namespace {

constexpr std::size_t max_quoted_bytes = 400;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::string message_in(std::string_view body) try {
  const JsonDocument status{body};
  const std::string_view message = status.root()["message"].text();
  std::size_t size = std::min(message.size(), max_quoted_bytes);
  while (size < message.size() && continues_character(message[size])) --size;
  return printable(message.substr(0, size));
} catch (const InputError&) {
  return {};
}

}  // namespace

RequestError refusal(int status, std::string_view body) {
  const std::string message = message_in(body);
  RequestError error{fmt::format("the API server answered {}{}{}", status, message.empty() ? "" : ": ", message)};
  error.status = status;
  return error;
}

}  // namespace poolbook::kube
