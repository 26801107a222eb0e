#pragma once

// Streams of bytes: from a file or from memory, and through decompression.

#include <boost/container/vector.hpp>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace poolbook {

// Fills the start of a buffer and returns how many bytes that was, or 0 at the end. Throws InputError, but only once
// it has given all the bytes before the fault.
using ByteSource = std::function<std::size_t(std::span<char>)>;

// Reads a file, or standard input for `-`. Calls `on_pause` when a pipe is idle for a moment. Throws InputError.
[[nodiscard]] ByteSource file_bytes(const std::string& path, std::function<void()> on_pause);

// Keeps a reference to `text`.
[[nodiscard]] ByteSource memory_bytes(std::string_view text);

// Undoes gzip or zstd, if `source` starts as either does.
[[nodiscard]] ByteSource decompressed(ByteSource source);

// Throws LimitError once `source` has given more than max_request_bytes.
[[nodiscard]] ByteSource within_request_limit(ByteSource source);

// The part of a stream that has been read and not yet used.
class ByteWindow {
 public:
  explicit ByteWindow(ByteSource source) : source_(std::move(source)) {}

  // The result is valid until the next `extend`.
  [[nodiscard]] std::string_view bytes() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void drop(std::size_t count) { begin_ += count; }
  // Reads some more. Returns false at the end of the stream.
  bool extend();
  // Reads on until it can tell whether the window starts with `prefix`.
  [[nodiscard]] bool starts_with(std::string_view prefix);
  // Takes bytes as a ByteSource gives them, without buffering any more.
  std::size_t read(std::span<char> out);

 private:
  ByteSource source_;                      // Empty once it has ended.
  boost::container::vector<char> buffer_;  // Unlike the standard's, it can grow without being cleared.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t step_ = 1024;  // It grows while there is more: most requests are one event.
};

}  // namespace poolbook
