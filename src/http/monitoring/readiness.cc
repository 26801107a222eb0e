#include "http/monitoring/readiness.h"

#include <fmt/core.h>

#include "service/writer.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds longest_healthy_commit{30};

// A long queue is no reason: its senders are told to wait, and queries do not.
void check_writer_is_ready(const Service& service, std::vector<std::string>& reasons) {
  if (service.writer == nullptr) return;
  const WriterHealth health = service.writer->health();
  if (health.is_failing) reasons.emplace_back("the last commit failed; the server's log says why");
  if (health.busy_for > longest_healthy_commit)
    reasons.push_back(fmt::format("a commit has been under way for over {}", format_duration(longest_healthy_commit)));
}

}  // namespace

std::vector<std::string> reasons_not_ready(const Service& service) {
  std::vector<std::string> reasons;
  for (const auto check : {check_writer_is_ready}) check(service, reasons);
  return reasons;
}

}  // namespace poolbook
