// A CloudEvent that holds nothing of a known format, such as one from a user's own tools.

#include "codec/cloud/providers.h"

namespace poolbook {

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

}  // namespace poolbook
