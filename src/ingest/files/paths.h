#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poolbook {

struct InputFile {
  std::string path;                    // `-` for standard input.
  std::optional<std::uintmax_t> size;  // Unset for a pipe, which can be read only once.
  bool in_folder = false;              // The user named a folder that holds the file.

  // Returns what messages call the file.
  [[nodiscard]] std::string name() const { return path == "-" ? "standard input" : path; }
  // Returns whether the file's name ends as those of JSON and YAML files do.
  [[nodiscard]] bool is_named_like_data() const;
};

// Returns the files that `paths` name, in that order. A folder gives all under it that is not hidden, sorted by path.
// Throws InputError.
[[nodiscard]] std::vector<InputFile> find_files(const std::vector<std::string>& paths);

}  // namespace poolbook
