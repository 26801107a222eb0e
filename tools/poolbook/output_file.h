#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace poolbook {

// A file that takes its name only once it is whole. `-` is standard output. Every call throws on a fault.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  // Hands on what is written so far, to a reader at the other end of a pipe.
  void flush();
  void finish();

 private:
  void check() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // Empty where the bytes go straight to their place.
  std::ofstream file_;
};

}  // namespace poolbook
