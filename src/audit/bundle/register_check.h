#pragma once

#include <vector>

#include "audit/bundle/format.h"
#include "audit/report.h"
#include "store/log/excerpt.h"

namespace poolbook {

// Works a bundle's change register out again from its base and its events, in a temporary store.
class RegisterCheck {
 public:
  // Keeps a reference to `header`.
  explicit RegisterCheck(const BundleHeader& header)
      : header_(header), excerpt_({header.filter.after, header.base_time}) {}

  void add_scope(std::string name, std::string bytes) { excerpt_.add_scope(std::move(name), std::move(bytes)); }
  void add_event(const Event& event);
  // Takes the text of one `register` line.
  void add_rows(std::string_view csv) { stated_.push_back(Sha256{}.finish(csv)); }

  // Decodes the base, so call it only once the seal is known to hold.
  void finish(Report& report);

 private:
  const BundleHeader& header_;
  Excerpt excerpt_;
  std::vector<Digest> stated_;
};

}  // namespace poolbook
