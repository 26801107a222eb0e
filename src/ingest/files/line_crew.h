#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

struct LineAhead {
  std::size_t size = 0;  // Less the blanks around it.
  // Unset unless the line is one whole document without a fault.
  std::optional<std::vector<Entry>> entries;
};

// Parses, hashes and packs lines on several threads. It goes by each line alone, so what it finds is an offer: the
// reader takes that if it comes to the line between two documents, and reads all else, and finds all faults, by itself.
// The versions of one object go to one thread, in order. Call it from one thread at a time.
class LineCrew {
 public:
  // The calling thread is one of the `threads`. Keeps a reference to `reading`.
  LineCrew(const Reading& reading, std::size_t threads);
  ~LineCrew();
  LineCrew(const LineCrew&) = delete;
  LineCrew& operator=(const LineCrew&) = delete;

  // One for each line at the start of `text`, up to a limit, in order.
  [[nodiscard]] std::deque<LineAhead> read(std::string_view text);

 private:
  struct Lane;
  struct Threads;

  std::vector<std::unique_ptr<Lane>> lanes_;
  std::unique_ptr<Threads> threads_;
};

}  // namespace poolbook
