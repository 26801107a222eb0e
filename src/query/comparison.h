#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace poolbook {

// How the actions or the findings of a replay differ from those on record.
template <class T>
struct Comparison {
  struct Move {
    T recorded;
    T replayed;
  };
  std::vector<T> added;
  std::vector<T> removed;
  std::vector<Move> moved;  // The same need, but opened, overdue or closed at another time or in another way.

  [[nodiscard]] bool identical() const { return added.empty() && removed.empty() && moved.empty(); }
};

// `need_of` says what an item is about, and `same` whether two items about one thing tell the same story.
template <class T>
Comparison<T> compare(const std::vector<T>& recorded, const std::vector<T>& replayed, const auto& need_of,
                      const auto& same) {
  std::map<std::string, std::vector<const T*>> unmatched;
  for (const T& item : recorded) unmatched[need_of(item)].push_back(&item);
  const auto take = [&](const T& item, const auto& fits) -> const T* {
    std::vector<const T*>& candidates = unmatched[need_of(item)];
    const auto found = std::ranges::find_if(candidates, [&](const T* other) { return fits(*other, item); });
    if (found == candidates.end()) return nullptr;
    const T* taken = *found;
    candidates.erase(found);
    return taken;
  };
  const auto overlap = [](const T& a, const T& b) {
    return (!a.closed_at || b.opened_at <= *a.closed_at) && (!b.closed_at || a.opened_at <= *b.closed_at);
  };

  std::vector<const T*> differing;
  for (const T& item : replayed) {
    if (take(item, same) == nullptr) differing.push_back(&item);
  }
  Comparison<T> comparison;
  for (const T* item : differing) {
    if (const T* earlier = take(*item, overlap)) {
      comparison.moved.push_back({*earlier, *item});
    } else {
      comparison.added.push_back(*item);
    }
  }
  for (const T& item : recorded) {
    if (std::ranges::count(unmatched[need_of(item)], &item) != 0) comparison.removed.push_back(item);
  }
  return comparison;
}

}  // namespace poolbook
