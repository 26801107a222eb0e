#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/paging.h"

namespace poolbook {

// Walks several prefixes of the index family as if they were one. Keys are shown without their prefix, and one that
// stands under several is shown once. Must not outlive its snapshot.
class MergedScan {
 public:
  // Scans from the key `from` up to, but not including, `to`, in the request's order and from its start.
  MergedScan(const Snapshot& snapshot, const std::vector<std::string>& prefixes, std::string_view from,
             std::string_view to, const PageRequest& request);

  [[nodiscard]] bool at_end() const { return waiting_.empty(); }
  // Views last until `advance`.
  [[nodiscard]] std::string_view key() const { return current()->first; }
  [[nodiscard]] std::string_view value() const { return current()->second.value; }
  void advance();

 private:
  struct Next {
    std::string prefix;
    std::string value;
  };
  using Waiting = std::multimap<std::string, Next>;  // Each prefix's next entry, by its key.

  [[nodiscard]] Waiting::const_iterator current() const;
  void queue(const std::string& prefix, const std::optional<std::string>& start, bool past_start);

  Scan scan_;  // All prefixes share one scan, since there can be thousands.
  std::string from_;
  std::string to_;
  bool descending_;
  Waiting waiting_;
};

// Returns each name that follows `prefix` in a key of the index family, once and in order. It costs a seek for each.
[[nodiscard]] std::vector<std::string> names_under(const Snapshot& snapshot, std::string_view prefix);

}  // namespace poolbook
