#include "model/system.h"

#include <fmt/core.h>

#include <condition_variable>
#include <fstream>

#include "model/errors.h"

namespace poolbook {

bool pause(Duration time, const std::stop_token& stop) {
  std::mutex unshared;
  std::unique_lock lock{unshared};
  std::condition_variable_any{}.wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (char c = 0; text.size() <= max_bytes && file.get(c);) text += c;
  if (file.eof()) return text;
  throw InputError(
      fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(file ? EFBIG : errno)));
}

}  // namespace poolbook
