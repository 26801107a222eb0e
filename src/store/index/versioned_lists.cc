#include "store/index/versioned_lists.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "store/index/list_difference.h"

// A key ends with its seq inverted, so that a list's newest version comes first: RocksDB scans forward much faster than
// backward. A value is one of the two marks below, and then a list_difference.

namespace poolbook {
namespace {

constexpr char whole_mark = 'w';
constexpr char difference_mark = 'd';
constexpr std::size_t scan_step_as_bytes = 64;  // What reading one more version costs, beside its bytes.
constexpr std::size_t min_difference_budget = 512;

}  // namespace

Origin origin_of_list_version(std::string_view key, std::string_view value) {
  return {Sequence{~seq_ends_key(key, value).seq.value}};
}

std::vector<std::string>& ListWriter::edit(const std::string& list) {
  const auto [edited, is_first] = edited_.try_emplace(list);
  if (const auto written = written_.find(list); is_first && written != written_.end())
    edited->second = written->second.items;
  return edited->second;
}

void ListWriter::write(Batch& batch, Family family, Sequence seq) {
  // Not `clear`, which would go on costing as much as the most lists that were ever edited at once.
  for (auto& [list, items] : std::exchange(edited_, {})) {
    Written& written = written_[list];
    if (items != written.items) {
      std::string value = difference_mark + list_difference(written.items, items);
      const std::size_t cost = value.size() + scan_step_as_bytes;
      // A second version for one event replaces the first, and so cannot build on it.
      if (cost <= written.budget && written.seq != seq && !items.empty()) {
        written.budget -= cost;
      } else {
        value = whole_mark + list_difference({}, items);
        written.budget = std::max(value.size(), min_difference_budget);
      }
      batch.put(family, Key{}.raw(list).add(~seq.value), value);
      written.items = std::move(items);
      written.seq = seq;
    }
    if (written.items.empty()) written_.erase(list);
  }
}

void ListWriter::assume_written() {
  for (auto& [list, items] : std::exchange(edited_, {})) {
    if (!items.empty()) written_[list] = {.items = std::move(items)};
  }
}

std::vector<std::string_view> ListReader::read(std::string_view list) {
  differences_.clear();
  for (bool found = scan_.seek(Key{}.raw(list).add(~seq_.value)); found; found = scan_.next()) {
    const std::string_view key = scan_.key();
    // Every list that had items at the floor is stored whole there. Older versions may be partly swept.
    if (key.size() != list.size() + number_bytes || !key.starts_with(list) ||
        ~number_in(key.substr(list.size())) < floor_.value)
      break;
    differences_.emplace_back(scan_.value().substr(1));
    if (scan_.value().front() == whole_mark) break;
  }
  std::vector<std::string_view> items;
  for (const std::string& difference : std::views::reverse(differences_))
    items = with_list_difference(items, difference);
  return items;
}

}  // namespace poolbook
