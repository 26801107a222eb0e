#include "ingest/files/merge.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "ingest/files/faults.h"

namespace poolbook {

Merge::Merge(std::vector<InputFile> files, const ReadContext& context, std::function<void()> on_pause)
    : context_(context), on_pause_(std::move(on_pause)) {
  for (InputFile& file : files) feeds_.push_back({.file = std::move(file)});
}

std::optional<Entry> Merge::next() {
  if (!std::exchange(started_, true)) start();
  if (taken_) advance(*std::exchange(taken_, std::nullopt));
  while (!queue_.empty()) {
    const auto index = std::get<std::size_t>(queue_.extract(queue_.begin()).value());
    if (feeds_[index].head) {
      taken_ = index;
      return std::exchange(feeds_[index].head, std::nullopt);
    }
    advance(index);
  }
  return std::nullopt;
}

void Merge::start() {
  // Further files are closed until their turn comes, so that a large folder needs few descriptors and little memory.
  constexpr std::size_t files_kept_open = 16;
  bool any_read = false;
  for (std::size_t index = 0; index < feeds_.size(); ++index) {
    any_read |= try_first(index);
    if (Feed& feed = feeds_[index]; index >= files_kept_open && feed.head && feed.file.size) feed = {.file = feed.file};
  }
  if (!any_read) throw InputError("found no file that poolbook reads");
}

// A folder may hold other things too, such as a README. Returns false for those.
bool Merge::try_first(std::size_t index) {
  const InputFile& file = feeds_[index].file;
  try {
    advance(index);
    if (!feeds_[index].head) spdlog::warn("{} holds no objects", printable(file.name()));
    return true;
  } catch (const InputError& fault) {
    const bool is_data = file.is_named_like_data() && dynamic_cast<const UnknownFormatError*>(&fault) == nullptr;
    if (!file.in_folder || is_data) throw;
    spdlog::warn("skipped {}", printable(fault.what()));
    feeds_[index].reader.reset();
    return false;
  }
}

void Merge::advance(std::size_t index) {
  Feed& feed = feeds_[index];
  try {
    if (!feed.reader) {
      ByteSource counted = [&feed, bytes = file_bytes(feed.file.path, on_pause_)](std::span<char> out) {
        const std::size_t count = bytes(out);
        feed.bytes_read += count;
        return count;
      };
      feed.reader = std::make_unique<EntryReader>(decompressed(std::move(counted)), context_);
    }
    feed.head = feed.reader->next();
  } catch (const InputError&) {
    rethrow_with(feed.file.name() + ": ");
  }
  if (feed.head) {
    queue_.emplace(feed.head->time, feed.head->stage, index);
  } else {
    feed.reader.reset();
  }
}

std::optional<double> Merge::share_read() const {
  std::uintmax_t read = 0;
  std::uintmax_t total = 0;
  for (const Feed& feed : feeds_) {
    if (!feed.file.size) return std::nullopt;
    read += feed.bytes_read;
    total += *feed.file.size;
  }
  return read >= total ? 1.0 : static_cast<double>(read) / static_cast<double>(total);
}

}  // namespace poolbook
