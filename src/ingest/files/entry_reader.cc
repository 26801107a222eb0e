#include "ingest/files/entry_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ingest/files/faults.h"
#include "ingest/files/recogniser.h"
#include "ingest/files/snapshot.h"
#include "ingest/files/state_formats.h"

namespace poolbook {

EntryReader::EntryReader(ByteSource source, const Reading& reading)
    : reading_(reading), documents_(read_documents(std::move(source))) {}

std::optional<Entry> EntryReader::next() {
  while (ready_.empty() && documents_) {
    try {
      if (documents_->offer_line(std::bind_front(&EntryReader::take_line, this))) continue;
      if (const std::optional<Document> document = documents_->next()) {
        add(recognise(*document, reading_, reading_.options.heartbeats));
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

bool EntryReader::take_line(std::string_view line, std::string_view at_hand) {
  if (reading_.crew != nullptr) {
    std::optional<std::vector<Entry>> entries = take_from_crew(line, at_hand);
    if (entries) add(std::move(*entries));
    return entries.has_value();
  }
  if (Heartbeats* heartbeats = reading_.options.heartbeats) add(recognise_heartbeat(line, reading_, *heartbeats));
  return !ready_.empty();
}

std::optional<std::vector<Entry>> EntryReader::take_from_crew(std::string_view line, std::string_view at_hand) {
  const std::size_t number = documents_->line();
  for (; !ahead_.empty() && first_line_ahead_ < number; ++first_line_ahead_) ahead_.pop_front();
  if (ahead_.empty()) {
    ahead_ = reading_.crew->read(at_hand);
    first_line_ahead_ = number;
  }
  // They differ if another document ended on this line.
  if (ahead_.front().size != line.size()) return std::nullopt;
  return std::exchange(ahead_.front().entries, std::nullopt);
}

void EntryReader::add(std::vector<Entry> entries) {
  for (Entry& entry : entries) {
    if (reading_.allowance != nullptr) {
      for (const Item& item : entry.items) reading_.allowance->count_facts(item);
    }
    if (entry.dating == Dating::watch) date_by_watch(entry);
    // A server goes by its own clock.
    if (entry.dating == Dating::own && reading_.is_of_files() && !reading_.keep_lines) future_.check(entry, reading_);
    entry.dating == Dating::snapshot ? snapshot_.push_back(std::move(entry)) : ready_.push_back(std::move(entry));
  }
}

// A watch prints events in order, so none is older than any time in those before it.
void EntryReader::date_by_watch(Entry& entry) {
  watch_clock_ = reading_.options.at ? reading_.options.at : std::max(watch_clock_, newest_time_in(entry, reading_));
  if (!watch_clock_) watch_clock_ = reading_.now;
  set_time(entry, *watch_clock_);
}

}  // namespace poolbook
