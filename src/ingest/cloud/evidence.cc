#include "ingest/cloud/evidence.h"

#include <fmt/core.h>

#include "codec/cloud/entries.h"
#include "codec/inputs.h"
#include "codec/line.h"
#include "ingest/files/faults.h"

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

Entry unreadable_parcel(const Parcel& parcel, std::string_view reason, const Reading& reading) {
  const std::string entry =
      unreadable_entry({.provider = parcel.provider, .id = parcel.id, .content = parcel.content, .reason = reason});
  return *dated_cloud_entry(entry, parcel.sent_at, reading);
}

}  // namespace

std::optional<Entry> read_cloud_entry(std::string_view json, const Reading& reading) {
  return dated_cloud_entry(json, std::nullopt, reading);
}

Entry salvage(const Parcel& parcel, const Reading& reading) {
  try {
    throw;
  } catch (const InputError& fault) {
    if (parcel.number != 0 && !reading.keep_unreadable) rethrow_with(fmt::format("item {}: ", parcel.number));
    // Data of a known format that is broken is not kept whole, since it has not been redacted.
    const bool is_foreign =
        dynamic_cast<const UnknownFormatError*>(&fault) != nullptr || !parcel.content.starts_with('{');
    if (!parcel.cloudevent.empty() && is_foreign) return *read_cloud_entry(parcel.cloudevent, reading);
    return unreadable_parcel(parcel, fault.what(), reading);
  }
}

}  // namespace poolbook
