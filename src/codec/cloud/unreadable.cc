#include <boost/locale/encoding_utf.hpp>

#include "codec/cloud/providers.h"
#include "codec/json_writer.h"
#include "model/base64.h"
#include "model/digest.h"

namespace poolbook {
namespace {

constexpr std::size_t max_kept_label_bytes = 1024;

std::string valid_utf8_of(std::string_view bytes) {
  return boost::locale::conv::utf_to_utf<char>(bytes.data(), bytes.data() + bytes.size());
}

}  // namespace

std::string unreadable_entry(const UnreadableMessage& message) {
  const auto label = [](std::string_view text) { return valid_utf8_of(text.substr(0, max_kept_label_bytes)); };
  const std::string_view kept = message.content.substr(0, max_kept_message_bytes);
  return json_object([&](JsonWriter& json) {
    json.member("unreadable", label(message.reason)).member("provider", message.provider);
    if (!message.id.empty()) json.member("messageId", label(message.id));
    json.member("bytes", message.content.size()).member("sha256", to_hex(bytes_of(Sha256{}.finish(message.content))));
    if (message.withheld) {
      json.member("withheld", true);
    } else if (valid_utf8_of(kept) == kept) {
      json.member("message", kept);
    } else {
      json.member("messageBase64", to_base64(kept));
    }
  });
}

std::optional<CloudReport> read_unreadable_entry(Json entry) {
  if (!entry["unreadable"].is_string() || !entry["provider"].is_string()) return std::nullopt;
  return CloudReport{.event = CloudEvent{.provider = entry["provider"].string(),
                                         .id = entry["messageId"].string(),
                                         .what = CloudEvent::What::unreadable,
                                         .detail = entry["unreadable"].string()}};
}

}  // namespace poolbook
