#include "http/access/reloaded.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <utility>

#include "model/errors.h"
#include "model/names.h"

namespace poolbook {

void FileWatch::if_changed(const std::function<void()>& reload) {
  const std::string now = stamp();
  if (std::exchange(seen_, now) == now) return;
  try {
    reload();
    spdlog::info("read {} again", fmt::join(paths_, " and "));
  } catch (const InputError& fault) {
    spdlog::error("{}; what was read before stays in use", printable(fault.what()));
  }
}

std::string FileWatch::stamp() const {
  std::string stamps;
  for (const std::string& path : paths_) {
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0) continue;
    stamps += fmt::format("{} {} {}.{};", file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  }
  return stamps;
}

}  // namespace poolbook
