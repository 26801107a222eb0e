#include "ingest/files/parallel_line_parser.h"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>
#include <utility>

#include "codec/difference.h"
#include "codec/heartbeats.h"
#include "ingest/files/document.h"
#include "ingest/files/recogniser.h"
#include "model/limits.h"

namespace poolbook {
namespace {

// Bounds what waits to be taken, if lines are short.
constexpr std::size_t max_lines_ahead = 2048;
constexpr std::size_t heartbeat_cache_bytes = 256 * mebibyte;  // Of all threads together.

std::string_view without_blanks_around(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(json_whitespace), line.size()));
  return line.substr(0, line.find_last_not_of(json_whitespace) + 1);
}

// The start of a line that is yet to end is left out, unless it is the only one.
std::vector<std::string_view> lines_ahead_in(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t end = 0; lines.size() < max_lines_ahead && (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    lines.push_back(without_blanks_around(text.substr(0, end)));
  if (lines.empty()) lines.push_back(without_blanks_around(text));
  return lines;
}

}  // namespace

struct ParallelLineParser::Worker {
  Worker(ReadContext of, std::size_t max_bytes) : context(std::move(of)), heartbeats(max_bytes) {
    context.options.heartbeats = context.keep_lines ? nullptr : &heartbeats;
  }

  void run() {
    for (const auto& [text, line] : std::exchange(share, {})) line->entries = read(text);
  }

  std::optional<std::vector<Entry>> read(std::string_view line) try {
    std::vector<Entry> entries = recognise(Document{line}, context);
    if (context.keep_lines) return entries;  // The server does the rest.
    for (Entry& entry : entries) {
      for (Item& item : entry.items) {
        if (auto* input = std::get_if<Input>(&item)) encoder.pack(*input);
      }
    }
    return entries;
  } catch (const InputError&) {
    return std::nullopt;
  }

  ReadContext context;
  Heartbeats heartbeats;
  DeltaEncoder encoder;
  std::vector<std::pair<std::string_view, LineAhead*>> share;
};

struct ParallelLineParser::Threads : boost::asio::thread_pool {
  using thread_pool::thread_pool;
};

ParallelLineParser::ParallelLineParser(const ReadContext& context, std::size_t threads)
    : threads_(std::make_unique<Threads>(threads - 1)) {
  while (workers_.size() < threads)
    workers_.push_back(std::make_unique<Worker>(context, heartbeat_cache_bytes / threads));
}

ParallelLineParser::~ParallelLineParser() = default;

std::deque<LineAhead> ParallelLineParser::read(std::string_view text) {
  std::deque<LineAhead> lines;
  for (std::size_t turn = 0; const std::string_view line : lines_ahead_in(text)) {
    lines.push_back({line.size()});
    if (!line.starts_with('{') || !line.ends_with('}')) continue;
    const std::string_view uid = workers_.size() > 1 ? first_uid_in(line) : "";
    workers_[(uid.empty() ? turn++ : std::hash<std::string_view>{}(uid)) % workers_.size()]->share.emplace_back(
        line, &lines.back());
  }
  std::vector<std::future<void>> runs;
  for (auto worker = workers_.rbegin(); worker != workers_.rend(); ++worker) {
    if ((*worker)->share.empty()) continue;
    std::packaged_task<void()> run{[worker] { (*worker)->run(); }};
    runs.push_back(run.get_future());
    if (*worker == workers_.front()) {
      run();
    } else {
      boost::asio::post(*threads_, [run = std::move(run)]() mutable { run(); });
    }
  }
  // No worker may still be reading the lines when another's failure is thrown.
  for (const std::future<void>& run : runs) run.wait();
  for (std::future<void>& run : runs) run.get();
  return lines;
}

}  // namespace poolbook
