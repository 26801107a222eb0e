#include "codec/cloud/entries.h"

#include "codec/cloud/providers.h"
#include "codec/json_writer.h"

namespace poolbook {

std::optional<CloudReport> read_cloud_report(Json entry) {
  // Azure's events can be CloudEvents too, so it is asked first.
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

}  // namespace poolbook
