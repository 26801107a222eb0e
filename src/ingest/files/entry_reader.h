#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "codec/heartbeats.h"
#include "ingest/cloud/wrappers.h"
#include "ingest/files/document.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Reads one file or body, recognising each of its documents by content. What has a time is streamed. Plain objects
// are one snapshot, which is given whole at the end, or not at all.
class EntryReader {
 public:
  // `source` gives text, not compressed. Keeps a reference to `reading`. Throws InputError.
  EntryReader(ByteSource source, const Reading& reading);

  // Nothing at the end. Throws InputError, naming the line and the cause.
  std::optional<Entry> next();

 private:
  void recognise(const Document& document, std::size_t depth);
  void read_list(const Document& list, std::size_t depth);
  void read_parcel(const Parcel& parcel, std::size_t depth);
  void read_content(const Parcel& parcel, std::size_t depth);
  void read_cloudevent(const Parcel& parcel, std::size_t depth);
  void add(Entry entry);
  bool add_heartbeat(std::string_view line);
  void add_watch_event(Entry entry);
  void add_to_snapshot(Entry entry);

  const Reading& reading_;
  std::unique_ptr<DocumentReader> documents_;  // Null once they are all read.
  Heartbeats heartbeats_;
  std::deque<Entry> ready_;
  std::vector<Entry> snapshot_;
  std::optional<Timestamp> watch_clock_;
  std::optional<std::size_t> foreign_parts_;  // Set within a CloudEvent's data: how many are in no format of ours.
};

}  // namespace poolbook
