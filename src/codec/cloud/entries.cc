#include "codec/cloud/entries.h"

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

// Reads a CloudEvent that holds nothing of a known format, such as one from a user's own tools.
std::optional<CloudReport> read_plain_cloudevent(Json entry) {
  if (!entry["specversion"]) return std::nullopt;
  CloudEvent event{.provider = "cloudevents", .id = entry["id"].string(), .name = entry["type"].string()};
  const std::string_view subject = entry["subject"].text();
  if (subject.starts_with("aws://") || subject.starts_with("gce://") || subject.starts_with("azure://")) {
    add_instance(event, subject);
  }
  // Binary mode changes the case of extensions and the spelling of the content type.
  event.fingerprint = fingerprint_of({entry["source"], entry["id"], entry["type"], entry["subject"], entry["time"],
                                      entry["data"], entry["data_base64"]});
  return CloudReport{.event = std::move(event), .time = entry["time"].time()};
}

std::optional<CloudReport> read_unreadable_entry(Json entry) {
  if (!entry["unreadable"].is_string() || !entry["provider"].is_string()) return std::nullopt;
  return CloudReport{.event = CloudEvent{.provider = entry["provider"].string(),
                                         .id = entry["messageId"].string(),
                                         .what = CloudEvent::What::unreadable,
                                         .detail = entry["unreadable"].string()}};
}

}  // namespace

std::optional<CloudReport> read_cloud_report(Json entry) {
  // Azure's events can be CloudEvents too, so its decoder comes first.
  for (const auto read :
       {read_azure_entry, read_plain_cloudevent, read_aws_entry, read_gcp_entry, read_unreadable_entry}) {
    std::optional<CloudReport> report = read(entry);
    if (!report) continue;
    if (std::optional<CloudEvent>& event = report->event) {
      // A source with a slash would name a cluster, and so put the event into a tenant's namespace.
      const bool is_plain = event->source.find('/') == std::string::npos && printable(event->source) == event->source;
      if (event->source.empty() || !is_plain) event->source = event->provider;
      if (event->fingerprint.empty()) event->fingerprint = fingerprint_of({entry});
    }
    return report;
  }
  return std::nullopt;
}

Change decode_cloud_event(Json entry, Timestamp occurred_at) {
  std::optional<CloudReport> report = read_cloud_report(entry);
  if (!report || !report->event) return {};
  report->event->occurred_at = occurred_at;
  return std::make_shared<const CloudEvent>(std::move(*report->event));
}

std::string members_beside(const CloudEvent& event) {
  JsonWriter json;
  json.member("provider", event.provider).member("instances", event.instances);
  if (!event.group.empty()) json.member("group", event.group);
  if (!event.user.empty()) json.member("user", event.user);
  return json.take();
}

std::string unreadable_entry(const UnreadableMessage& message) {
  const auto label = [](std::string_view text) { return valid_utf8_of(text.substr(0, max_kept_label_bytes)); };
  const std::string_view kept = message.content.substr(0, max_kept_message_bytes);
  return json_object([&](JsonWriter& json) {
    json.member("unreadable", label(message.reason)).member("provider", message.provider);
    if (!message.id.empty()) json.member("messageId", label(message.id));
    json.member("bytes", message.content.size()).member("sha256", to_hex(bytes_of(sha256(message.content))));
    if (message.withheld) {
      json.member("withheld", true);
    } else if (valid_utf8_of(kept) == kept) {
      json.member("message", kept);
    } else {
      json.member("messageBase64", to_base64(kept));
    }
  });
}

}  // namespace poolbook
