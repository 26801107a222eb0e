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
  std::size_t size = 0;  // The line's size without the blanks around it.
  // This is unset unless the line is one whole document without a fault.
  std::optional<std::vector<Entry>> entries;
};

// Parses, hashes and encodes lines on several threads. It sees each line alone, so the reader uses a result only if it
// reaches that line between two documents, and otherwise parses the text and finds its faults by itself. The versions
// of one object go to one thread, in order. Call it from one thread at a time.
class ParallelLineParser {
 public:
  // The calling thread is one of the `threads`. Keeps a reference to `context`.
  ParallelLineParser(const ReadContext& context, std::size_t threads);
  ~ParallelLineParser();

  // Returns one result for each line at the start of `text`, up to a limit, in order.
  [[nodiscard]] std::deque<LineAhead> read(std::string_view text);

 private:
  struct Worker;
  struct Threads;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::unique_ptr<Threads> threads_;
};

}  // namespace poolbook
