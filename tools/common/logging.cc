#include "common/logging.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "codec/json_writer.h"
#include "model/names.h"

namespace poolbook {
namespace {

bool logs_as_json = false;  // As the logger is, this is the whole process's.

class JsonLogFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const spdlog::string_view_t level = spdlog::level::to_string_view(message.level);
    // A message can quote a file's name or a request, which need not be UTF-8.
    const std::string valid_text =
        boost::locale::conv::utf_to_utf<char>(message.payload.begin(), message.payload.end());
    const std::string line = json_object([&](JsonWriter& json) {
      json.member("time", std::chrono::floor<Duration>(message.time));
      json.member("level", std::string_view{level.data(), level.size()});
      json.member("message", printable(valid_text));
    });
    out.append(line);
    out.push_back('\n');
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonLogFormatter>(); }
};

}  // namespace

void start_logging(const std::string& program) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(program));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%fZ %l %v", spdlog::pattern_time_type::utc);
}

void log_last_words(const std::string& program, std::string_view message) {
  if (logs_as_json) return spdlog::critical("{}", message);
  fmt::print(stderr, "{}: {}\n", program, printable(message));
}

void LogFlags::add_to(Command& command) {
  command.flag("--log-format", "FORMAT", format_, "How to write the log on standard error").one_of({"text", "json"});
  command.flag("--log-level", "LEVEL", level_, "The least that is worth a line")
      .one_of({"debug", "info", "warn", "warning", "error"});
}

void LogFlags::apply() const {
  logs_as_json = format_ == "json";
  if (logs_as_json) spdlog::set_formatter(std::make_unique<JsonLogFormatter>());
  // Warnings are counted for /metrics even where they are not written.
  const spdlog::level::level_enum level = spdlog::level::from_str(level_);
  spdlog::set_level(std::min(level, spdlog::level::warn));
  spdlog::default_logger()->sinks().front()->set_level(level);
}

}  // namespace poolbook
