#pragma once

// Renders the list of pools.

#include <map>
#include <string>

#include "http/call.h"

namespace poolbook {

// Where to find one item of a list.
struct Listed {
  ClusterId cluster;
  std::string name;
  std::optional<Moment> deleted;  // When it was deleted, if it was.
};

// Writes an item's members, or returns false if there is no such item.
using WriteItem = std::function<bool(JsonWriter& json, FleetAt& fleet, const Listed& item)>;

// A list of objects at one moment, oldest first.
class StateList {
 public:
  explicit StateList(const Call& call);

  [[nodiscard]] FleetAt& fleet() { return fleet_; }
  void add(const Meta& meta, Listed item);
  [[nodiscard]] Response reply(const WriteItem& write_item);

 private:
  const Call& call_;
  PageRequest request_;
  FleetAt fleet_;
  std::map<std::string, Listed> items_;
};

}  // namespace poolbook
