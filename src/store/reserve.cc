#include "store/reserve.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "model/limits.h"

namespace poolbook {
namespace {

constexpr std::uintmax_t least_reserve = 2 * mebibyte;
constexpr std::uintmax_t largest_reserve = 1024 * mebibyte;
constexpr std::uintmax_t plenty_of_room = 4 * largest_reserve;

std::filesystem::space_info disk_of(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::space_info disk = std::filesystem::space(path, unknown);
  return unknown ? std::filesystem::space_info{} : disk;
}

}  // namespace

std::uintmax_t free_space(const std::filesystem::path& path) { return disk_of(path).available; }

std::uintmax_t disk_size(const std::filesystem::path& path) { return disk_of(path).capacity; }

bool Reserve::is_needed() const { return free_space(store_) < plenty_of_room; }

std::uintmax_t Reserve::grow(std::uintmax_t database_bytes) {
  const std::uintmax_t before = held();
  const std::uintmax_t target = std::min(wanted_for(database_bytes), (before + free_space(store_)) / 2);
  return target > before && hold(target) ? target : before;
}

void Reserve::release() {
  owed_ = std::max(owed_, held());
  std::error_code absent;
  std::filesystem::resize_file(file_, 0, absent);
}

void Reserve::take_back(std::uintmax_t database_bytes) {
  owed_ = std::min(owed_, wanted_for(database_bytes));
  if (owed_ == 0 || hold(owed_)) {
    owed_ = 0;
  } else {
    hold(std::min(owed_, held() + free_space(store_)));  // Before another program fills it.
  }
}

// By its blocks, since a copy of the file may be all holes.
std::uintmax_t Reserve::held() const {
  constexpr std::uintmax_t block_bytes = 512;
  struct stat status{};
  if (::stat(file_.c_str(), &status) != 0) return 0;
  return std::min<std::uintmax_t>(status.st_size, status.st_blocks * block_bytes);
}

// Pruning rewrites one index at a time. An eighth of the disk leaves room for a --max-size of four fifths.
std::uintmax_t Reserve::wanted_for(std::uintmax_t database_bytes) const {
  return std::clamp(std::min(database_bytes / 2, disk_size(store_) / 8), least_reserve, largest_reserve);
}

bool Reserve::hold(std::uintmax_t bytes) const {
  const int file = ::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
  if (file < 0) return false;
  const bool is_held = ::posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
  ::close(file);
  return is_held;
}

}  // namespace poolbook
