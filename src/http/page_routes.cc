#include <fmt/core.h>

#include "http/embedded.h"
#include "http/routes.h"

namespace poolbook {
namespace {

// Nothing from elsewhere, nothing inline, and no way to turn a string into markup or code.
constexpr auto page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

// A browser keeps the file but asks each time, so that an upgrade never leaves it with an old script for a new API.
Response page_file(const Call& call, std::string_view name, std::string_view type) {
  const std::string_view text = embedded::page_files().at(name);
  const std::string tag = fmt::format("\"{:x}\"", std::hash<std::string_view>{}(text));
  const bool is_kept = call.request.header("if-none-match").find(tag) != std::string::npos;
  return {.status = is_kept ? 304 : 200,
          .content_type = fmt::format("{}; charset=utf-8", type),
          .body = std::string{is_kept ? "" : text},
          .headers = {{"Cache-Control", "no-cache"},
                      {"ETag", tag},
                      {"Content-Security-Policy", page_policy},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Referrer-Policy", "same-origin"}}};
}

}  // namespace

Handlers page_routes() {
  return {{"page", [](const Call& call) { return page_file(call, "index.html", "text/html"); }},
          {"pageScript", [](const Call& call) { return page_file(call, "app.js", "text/javascript"); }},
          {"pageStyle", [](const Call& call) { return page_file(call, "app.css", "text/css"); }},
          {"pageIcon", [](const Call& call) { return page_file(call, "icon.svg", "image/svg+xml"); }}};
}

}  // namespace poolbook
