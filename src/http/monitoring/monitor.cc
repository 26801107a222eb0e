#include "http/monitoring/monitor.h"

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <atomic>

namespace poolbook {

class Monitor::LogCounter final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  std::atomic<std::uint64_t> warnings = 0;
  std::atomic<std::uint64_t> errors = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (message.level == spdlog::level::warn) ++warnings;
    if (message.level > spdlog::level::warn) ++errors;
  }
  void flush_() override {}
};

Monitor::Monitor(std::string version) : version_(std::move(version)), log_counter_(std::make_shared<LogCounter>()) {
  spdlog::default_logger()->sinks().push_back(log_counter_);
}

void Monitor::count_request(const std::string& operation, int status, Duration time) {
  const std::scoped_lock lock{mutex_};
  RouteTally& tally = requests_[operation];
  tally.times.add(time);
  ++tally.statuses[status];
}

std::map<std::string, RouteTally> Monitor::requests() const {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

std::uint64_t Monitor::logged_warnings() const { return log_counter_->warnings; }
std::uint64_t Monitor::logged_errors() const { return log_counter_->errors; }

}  // namespace poolbook
