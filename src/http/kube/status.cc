#include "http/kube/status.h"

#include <fmt/core.h>

#include <boost/locale/encoding_utf.hpp>

#include "codec/json_writer.h"
#include "model/names.h"

namespace poolbook {
namespace {

// A warning can quote a request, and a header must stay small.
constexpr std::size_t max_warning_bytes = 1000;

std::string_view path_of_target(const Request& request) {
  return std::string_view{request.target}.substr(0, request.target.find('?'));
}

std::string_view status_reason(int status) {
  switch (status) {
    case 400: return "BadRequest";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "NotFound";
    case 405: return "MethodNotAllowed";
    case 406: return "NotAcceptable";
    case 410: return "Expired";
    case 503: return "ServiceUnavailable";
    default: return "InternalError";
  }
}

std::string as_valid_utf8(std::string_view text) { return boost::locale::conv::utf_to_utf<char>(std::string{text}); }

}  // namespace

bool is_for_kube(const Request& request) {
  const std::string_view path = path_of_target(request);
  return path == "/kube" || path.starts_with("/kube/");
}

Response kube_refusal(const Request& request, int status, std::string_view message) {
  std::string text = printable(as_valid_utf8(message));
  if (status == 401 && request.header("authorization").empty()) text += "; kubectl sends one only over TLS";
  Response response{.status = status};
  response.body = json_object([&](JsonWriter& json) {
    json.member("kind", "Status").member("apiVersion", "v1").member("metadata", RawJson{"{}"});
    json.member("status", "Failure")
        .member("message", text)
        .member("reason", status_reason(status))
        .member("code", status);
  });
  // kubectl starts with these, and there it drops the message of a Status.
  const std::string_view path = path_of_target(request);
  for (const std::string_view document : {"/api", "/apis", "/version", "/openapi/v2"}) {
    if (path.ends_with(document)) add_warning(response, text);
  }
  return response;
}

void add_warning(Response& response, std::string_view text) {
  std::string quoted;
  for (const char c : printable(as_valid_utf8(text.substr(0, max_warning_bytes)))) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  response.headers.emplace_back("Warning", fmt::format(R"(299 - "{}")", quoted));
}

}  // namespace poolbook
