#pragma once

// The objects whose present version no rule can read. The rules go on with an older version, or without the object, so
// the cluster that it belongs to is not covered until it is readable again or deleted. No other cluster is affected.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/state.h"

namespace poolbook {

inline constexpr const char* unreadable_objects_cursor = "unreadable objects";

class UnreadableObjects {
 public:
  // `text` is empty, or what `take_text_if_changed` gave.
  explicit UnreadableObjects(const std::string& text);

  [[nodiscard]] bool contains(const ObjectId& id) const { return objects_.contains(id); }
  // Takes note of an object's present version, which `state` already holds. Returns the clusters whose `reason` may
  // have changed.
  std::set<std::string> note(const Version& version, const std::string& json, const State& state);

  // Returns why a cluster is not covered, or nothing if all of its objects are readable.
  [[nodiscard]] std::optional<std::string> reason(const std::string& cluster) const;
  // Returns whether a gap's reason is one that `reason` gives.
  [[nodiscard]] static bool is_reason(std::string_view text);

  [[nodiscard]] std::optional<std::string> take_text_if_changed();

 private:
  struct Unreadable {
    std::string flaw;
    std::set<std::string> clusters;
    bool operator==(const Unreadable&) const = default;
  };

  void add(const ObjectId& id, Unreadable object);

  std::map<ObjectId, Unreadable> objects_;
  std::map<std::string, std::set<ObjectId>> by_cluster_;
  bool changed_ = false;
};

}  // namespace poolbook
