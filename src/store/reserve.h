#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace poolbook {

inline constexpr std::string_view reserve_file = "RESERVE";

// These return the free space and the capacity of the file system of `path` in bytes, or zero if that is not known.
[[nodiscard]] std::uintmax_t free_space(const std::filesystem::path& path);
[[nodiscard]] std::uintmax_t disk_size(const std::filesystem::path& path);

// A file that holds back room on a store's disk, because opening and pruning a store both write before they free
// anything. A disk with plenty of room gets none. Not thread-safe.
class Reserve {
 public:
  explicit Reserve(std::filesystem::path store) : store_(std::move(store)), file_(store_ / reserve_file) {}

  // Returns whether the disk is short enough of room to need a reserve.
  [[nodiscard]] bool is_needed() const;
  // Grows the reserve to suit a database of this size, but to at most half of the room that is left. Returns its size.
  std::uintmax_t grow(std::uintmax_t database_bytes);

  // Gives the reserved space back to the file system.
  void release();
  // Takes back what was released, as far as there is room and a database of this size still needs it.
  void take_back(std::uintmax_t database_bytes);
  // Returns whether some of what was released has yet to be taken back.
  [[nodiscard]] bool is_short() const { return owed_ != 0; }

 private:
  [[nodiscard]] std::uintmax_t held() const;
  [[nodiscard]] std::uintmax_t wanted_for(std::uintmax_t database_bytes) const;
  bool hold(std::uintmax_t bytes) const;

  std::filesystem::path store_;
  std::filesystem::path file_;
  std::uintmax_t owed_ = 0;  // The size to get back to.
};

}  // namespace poolbook
