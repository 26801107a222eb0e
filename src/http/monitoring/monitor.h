#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "query/cluster_gauges.h"
#include "recorder/histogram.h"

namespace poolbook {

// The requests for one route.
struct RouteTally {
  Histogram times;
  std::map<int, std::uint64_t> statuses;
};

// What a server keeps between scrapes. Thread-safe.
class Monitor {
 public:
  // Joins the process's logger, so make it before any thread.
  explicit Monitor(std::string version);

  // `operation` is empty for a request that found no route.
  void count_request(const std::string& operation, int status, Duration time);

  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] Timestamp started_at() const { return started_at_; }
  [[nodiscard]] std::map<std::string, RouteTally> requests() const;
  [[nodiscard]] std::uint64_t logged_warnings() const;
  [[nodiscard]] std::uint64_t logged_errors() const;
  [[nodiscard]] GaugeCache& gauges() { return gauges_; }

 private:
  class LogCounter;

  std::string version_;
  Timestamp started_at_ = wall_time();
  std::shared_ptr<LogCounter> log_counter_;
  GaugeCache gauges_;
  mutable std::mutex mutex_;
  std::map<std::string, RouteTally> requests_;
};

}  // namespace poolbook
