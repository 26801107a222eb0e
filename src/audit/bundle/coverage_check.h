#pragma once

#include <vector>

#include "audit/bundle/format.h"
#include "codec/json.h"

namespace poolbook {

// Finds out how much of a bundle's period was not recorded. Pure.
class CoverageCheck {
 public:
  void add_event(const Envelope& envelope);
  // Takes a `coverage` line.
  void add_span(Json line);

  // Returns the coverage that the header states. Release 1 wrote nothing there, so its bundles are judged by their
  // spans: time is unrecorded if some source was in a gap, or none was followed.
  [[nodiscard]] WindowCoverage finish(const BundleHeader& header) const;

 private:
  std::vector<Window> followed_;
  std::vector<Window> gaps_;
  Timestamp clock_;
};

}  // namespace poolbook
