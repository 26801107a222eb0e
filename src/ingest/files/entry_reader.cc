#include "ingest/files/entry_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "codec/json_writer.h"
#include "ingest/audit/formats.h"
#include "ingest/cloud/evidence.h"
#include "ingest/files/faults.h"
#include "ingest/files/snapshot.h"
#include "ingest/files/state_formats.h"

namespace poolbook {
namespace {

constexpr std::string_view list_suffix = "List";
constexpr std::size_t max_wrapper_depth = 8;

bool is_list(const Document& document) {
  return document.has("items") && (!document.has("kind") || document.text("kind").ends_with(list_suffix));
}

// The API server leaves apiVersion and kind out of the items of a built-in list, such as a NodeList.
std::string with_type_of(const Document& list, const Document& item) {
  std::string kind = list.text("kind");
  kind.resize(kind.size() - list_suffix.size());
  return json_object([&](JsonWriter& json) {
    json.member("apiVersion", list.text("apiVersion")).member("kind", kind);
    json.value(RawJson{item.json().substr(1, item.json().size() - 2)});
  });
}

}  // namespace

EntryReader::EntryReader(ByteSource source, const Reading& reading)
    : reading_(reading), documents_(read_documents(std::move(source))) {}

std::optional<Entry> EntryReader::next() {
  while (ready_.empty() && documents_) {
    try {
      if (const std::optional<Document> document = documents_->next()) {
        recognise(*document, 0);
        continue;
      }
    } catch (const InputError&) {
      rethrow_with(fmt::format("line {}: ", documents_->line()));
    }
    documents_.reset();
    ready_ = settle_snapshot(std::move(snapshot_), reading_);
  }
  if (ready_.empty()) return std::nullopt;
  std::optional<Entry> entry = std::move(ready_.front());
  ready_.pop_front();
  return entry;
}

// Every format is told apart here. A wrapper calls this again for what it holds.
void EntryReader::recognise(const Document& document, std::size_t depth) {
  if (depth > max_wrapper_depth) throw LimitError(fmt::format("lists are nested more than {} deep", max_wrapper_depth));
  if (AuditReader{reading_, ready_}.read(document)) return;
  const bool timed = document.has("time");
  if (is_list(document)) {
    read_list(document, depth);
  } else if (const std::optional<std::vector<Parcel>> parcels = open_cloud_wrapper(document)) {
    for (const Parcel& parcel : *parcels) read_parcel(parcel, depth);
  } else if (document.has("apiVersion") || document.has("kind")) {
    add_to_snapshot(read_object(document.json(), reading_));
  } else if (document.has("data") && document.has("v")) {
    ready_.push_back(read_export_line(document, reading_));
  } else if (document.has("AutoScalingGroups")) {
    Entry entry = read_group_listing(document, reading_);
    timed ? ready_.push_back(std::move(entry)) : add_to_snapshot(std::move(entry));
  } else if (document.has("object") || (timed && document.has("type") && !document.has("specversion"))) {
    Entry entry = read_watch_line(document, reading_);
    timed ? ready_.push_back(std::move(entry)) : add_watch_event(std::move(entry));
  } else if (std::optional<Entry> entry = read_cloud_entry(document.json(), reading_)) {
    ready_.push_back(std::move(*entry));
  } else {
    throw UnknownFormatError(
        "not a format that poolbook reads: expected a Kubernetes object with apiVersion and kind, a watch event, "
        "a timed line, AutoScalingGroups, an audit entry, a cloud's event or a line of an export");
  }
}

void EntryReader::read_list(const Document& list, std::size_t depth) {
  const bool names_kind = list.text("kind").size() > list_suffix.size();
  std::size_t number = 0;
  for (const std::string_view json : list.items("items")) {
    ++number;
    try {
      const Document item{json};
      if (names_kind && item.has("metadata") && !item.has("kind")) {
        recognise(Document{with_type_of(list, item)}, depth + 1);
      } else {
        recognise(item, depth + 1);
      }
    } catch (const InputError&) {
      rethrow_with(fmt::format("item {}: ", number));
    }
  }
}

void EntryReader::read_parcel(const Parcel& parcel, std::size_t depth) {
  try {
    const std::size_t before = ready_.size() + snapshot_.size();
    recognise(Document{parcel.content}, depth + 1);
    // A sender's own data can look like an empty list of ours.
    if (!parcel.cloudevent.empty() && ready_.size() + snapshot_.size() == before) throw UnknownFormatError("no entry");
  } catch (const InputError&) {
    ready_.push_back(salvage(parcel, reading_));
  }
}

// A watch prints events in order, so none is older than any time in those before it.
void EntryReader::add_watch_event(Entry entry) {
  if (!entry.ignored) {
    watch_clock_ = reading_.options.at ? reading_.options.at : std::max(watch_clock_, newest_time_in(entry));
    if (!watch_clock_) watch_clock_ = reading_.now;
    set_time(entry, *watch_clock_);
  }
  ready_.push_back(std::move(entry));
}

void EntryReader::add_to_snapshot(Entry entry) {
  entry.ignored ? ready_.push_back(std::move(entry)) : snapshot_.push_back(std::move(entry));
}

}  // namespace poolbook
