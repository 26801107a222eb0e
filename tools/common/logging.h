#pragma once

#include <string>
#include <string_view>

#include "common/command_line.h"

namespace poolbook {

// Sends the log to standard error, as text.
void start_logging(const std::string& program);

// Tells why the program ends, in the log's format.
void log_last_words(const std::string& program, std::string_view message);

class LogFlags {
 public:
  void add_to(Command& command);
  // Call it before any thread is made.
  void apply() const;

 private:
  std::string format_ = "text";
  std::string level_ = "info";
};

}  // namespace poolbook
