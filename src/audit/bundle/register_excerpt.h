#pragma once

#include <map>

#include "audit/exports/governed.h"
#include "store/log/excerpt.h"

namespace poolbook {

// A temporary store of the base and of those events of a bundle that its change register can depend on.
// Throws StoreError.
class RegisterExcerpt {
 public:
  RegisterExcerpt(Head base, RegisterRules rules) : excerpt_(base), rules_(rules) {}

  void add_scope(std::string name, std::string bytes) { excerpt_.add_scope(std::move(name), std::move(bytes)); }
  // Offer every event, in the order of the log.
  void offer(const Event& event);
  // Returns the store, with its indexes.
  [[nodiscard]] Store& finish();

 private:
  Excerpt excerpt_;
  RegisterRules rules_;
  // The last version of each member that is not being deleted. Of all its versions until then, the register reads only
  // the one just before a deletion, so heartbeats stay out of the store.
  std::map<ObjectId, Event> held_back_;
};

}  // namespace poolbook
