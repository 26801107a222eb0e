#include "http/message.h"

#include <utility>

#include <boost/beast/http/status.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "codec/json_writer.h"

namespace poolbook {

Response problem(int status, std::string_view detail, const std::function<void(JsonWriter&)>& write_more) {
  namespace http = boost::beast::http;
  const auto title = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
  // The detail can quote a request, which need not be UTF-8.
  const std::string valid_detail = boost::locale::conv::utf_to_utf<char>(std::string{detail});
  Response response{.status = status,
                    .content_type = "application/problem+json",
                    .body = json_object([&](JsonWriter& json) {
                      json.member("type", "about:blank").member("title", std::string_view{title.data(), title.size()});
                      json.member("status", status).member("detail", valid_detail);
                      if (write_more) write_more(json);
                    })};
  if (status == 429 || status == 503) response.headers.emplace_back("Retry-After", "5");
  return response;
}

}  // namespace poolbook
