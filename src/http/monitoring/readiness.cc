#include "http/monitoring/readiness.h"

#include <fmt/core.h>

#include "replica/replica.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds longest_healthy_commit{30};
constexpr std::chrono::minutes longest_healthy_lag{2};

// A long queue is no reason: its senders are told to wait, and queries do not.
void check_writer_is_ready(const Service& service, std::vector<std::string>& reasons) {
  const WriterHealth health = service.writer_health().value_or(WriterHealth{});
  if (health.is_failing) reasons.emplace_back("the last commit failed; the server's log says why");
  if (health.busy_for > longest_healthy_commit)
    reasons.push_back(fmt::format("a commit has been under way for over {}", format_duration(longest_healthy_commit)));
}

void check_replica_is_ready(const Service& service, bool for_queries, std::vector<std::string>& reasons) {
  if (service.replica == nullptr) return;
  const ReplicaStatus status = service.replica->status();
  if (!status.is_reachable) {
    if (!for_queries) reasons.emplace_back("the bucket cannot be used; the server's log says why");
  } else if (!status.fault.empty()) {
    reasons.emplace_back("the log in the bucket cannot be followed; the server's log says why");
  } else if (status.role != ReplicaRole::writer && status.lag > longest_healthy_lag) {
    reasons.push_back(fmt::format("it is over {} behind the bucket", format_duration(longest_healthy_lag)));
  }
}

}  // namespace

std::vector<std::string> reasons_not_ready(const Service& service, bool for_queries) {
  std::vector<std::string> reasons;
  if (!for_queries) check_writer_is_ready(service, reasons);
  check_replica_is_ready(service, for_queries, reasons);
  return reasons;
}

}  // namespace poolbook
