#pragma once

// Short lists of texts that can be read as they were after any event. Each version is stored as a difference from the
// one before, and whole now and then. So a change stores about itself, and a read is one seek and about twice the
// list's bytes, however long its history is.

#include <string>
#include <unordered_map>
#include <vector>

#include "store/index/index.h"

namespace poolbook {

// A list is named by the start of its keys, which must not be the start of another list's. This is the
// Section::origin_of for those keys.
[[nodiscard]] Origin origin_of_list_version(std::string_view key, std::string_view value);

// Keeps every list in memory. A list that was never set is empty.
class ListWriter {
 public:
  // Returns the items of a list, to be changed in place. The reference lasts until `write` or `assume_written`.
  [[nodiscard]] std::vector<std::string>& edit(const std::string& list);
  // Stores the lists that differ since the last call, as they are after the event `seq`.
  void write(Batch& batch, Family family, Sequence seq);
  // Takes the lists as they are to be in the store already.
  void assume_written();

 private:
  struct Written {
    std::vector<std::string> items;
    Sequence seq;
    std::size_t budget = 0;  // For how many more bytes of differences there is room until the next whole version.
  };

  std::unordered_map<std::string, Written> written_;
  std::unordered_map<std::string, std::vector<std::string>> edited_;
};

// Reads lists as they were after the event `seq`. Must not outlive the snapshot. Throws StoreError if one is damaged.
class ListReader {
 public:
  ListReader(const ReadSnapshot& snapshot, Family family, Sequence seq)
      : scan_(snapshot.scan(family, "")), floor_(snapshot.floor().seq), seq_(seq) {}

  // The views last until the next call.
  [[nodiscard]] std::vector<std::string_view> read(std::string_view list);

 private:
  Scan scan_;
  Sequence floor_;
  Sequence seq_;
  std::vector<std::string> differences_;
};

}  // namespace poolbook
