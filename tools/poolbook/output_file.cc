#include "output_file.h"

#include <cstdio>
#include <system_error>

#include "common/command_line.h"

namespace poolbook {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  if (path_ == "-") return;
  // Renaming onto a device, a pipe or a link would replace it.
  const fs::file_status status = fs::symlink_status(path_);
  if (!fs::exists(status) || fs::is_regular_file(status)) draft_ = path_.string() + ".partial";
  file_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
  check();
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (!file_.is_open()) return print(bytes);
  file_ << bytes;
  check();
}

void OutputFile::flush() {
  if (file_.is_open() ? !file_.flush() : std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

void OutputFile::finish() {
  if (!file_.is_open()) return;
  file_.close();
  check();
  if (!draft_.empty()) fs::rename(draft_, path_);
}

void OutputFile::check() const {
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace poolbook
