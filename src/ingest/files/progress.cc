#include "ingest/files/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace poolbook {
namespace {

constexpr std::chrono::milliseconds interval{200};
constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

ImportProgress::ImportProgress() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void ImportProgress::show(const Merge& merge, const Receipt& receipt) {
  if (!on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  due_ = now + interval;
  shown_ = true;
  const std::optional<double> share = merge.share_read();
  const std::string line =
      fmt::format("{}importing: {}{} events stored, {} duplicates", erase_line,
                  share ? fmt::format("{:.0f}% read, ", *share * 100) : "", receipt.accepted, receipt.duplicates);
  std::fputs(line.c_str(), stderr);
}

void ImportProgress::erase() {
  if (std::exchange(shown_, false)) std::fputs(erase_line, stderr);
}

}  // namespace poolbook
