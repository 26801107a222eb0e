#include "ingest/cloud/evidence.h"

#include "codec/cloud/entries.h"
#include "codec/inputs.h"
#include "codec/json_writer.h"
#include "codec/line.h"
#include "ingest/cloud/secrets.h"

namespace poolbook {
namespace {

std::optional<Entry> dated_cloud_entry(std::string_view json, std::optional<Timestamp> sent_at,
                                       const Reading& reading) {
  const std::optional<CloudReport> report = read_cloud_report(JsonDocument{json}.root());
  if (!report) return std::nullopt;
  if (!report->event) return Entry{.ignored = true};
  Entry entry{.time = report->time.value_or(sent_at.value_or(reading.options.at.value_or(reading.now)))};
  Input input = *make_input({.occurred_at = entry.time,
                             .type = EventType::cloud_event,
                             .source = report->event->source,
                             .sender = reading.options.sender},
                            json, Arrival::timed);
  // Its `time` is the epoch, so the line moves no clock.
  if (reading.keep_lines) entry.line = line_of(input.event);
  entry.items.emplace_back(std::move(input));
  return entry;
}

std::string with_data_withheld(const Document& event) {
  const std::string data = minified(event.raw(event.text("data_base64").empty() ? "data" : "data_base64"));
  return json_object([&](JsonWriter& json) {
    for (const auto& [key, value] : raw_members(event.json())) {
      if (key != "data" && key != "data_base64") json.member(key, RawJson{value});
    }
    json.object("data",
                [&] { json.member("withheld", true).member("sha256", to_hex(bytes_of(Sha256{}.finish(data)))); });
  });
}

}  // namespace

std::optional<Entry> read_cloud_entry(std::string_view json, const Reading& reading) {
  return dated_cloud_entry(json, std::nullopt, reading);
}

Entry unreadable_parcel(const Parcel& parcel, std::string_view reason, const Reading& reading) {
  // A Secret's kind comes after its data, so it can be past the part that is kept.
  const bool withheld = may_hold_secret(std::string_view{parcel.content}.substr(0, 2 * max_kept_message_bytes));
  const std::string entry = unreadable_entry({.provider = parcel.provider,
                                              .id = parcel.id,
                                              .content = parcel.content,
                                              .reason = reason,
                                              .withheld = withheld});
  return *dated_cloud_entry(entry, parcel.sent_at, reading);
}

Entry own_cloudevent(const Parcel& parcel, const Reading& reading) {
  Entry whole = *read_cloud_entry(parcel.cloudevent, reading);  // First, so that its size is checked.
  if (!shows_secret(parcel.content)) return whole;
  return *read_cloud_entry(with_data_withheld(Document{parcel.cloudevent}), reading);
}

}  // namespace poolbook
