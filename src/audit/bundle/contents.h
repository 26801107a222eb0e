#pragma once

// What goes into a bundle.

#include <set>
#include <vector>

#include "query/attribution.h"
#include "query/event_query.h"
#include "store/index/history_index.h"
#include "store/log/base.h"

namespace poolbook {

struct BundleContents {
  EventFilter filter;  // As a BundleHeader has it.
  Base base;
  // The events that it holds besides those that the filter lets through: the base's, evidence, settings, neighbours.
  std::set<Sequence> further;
  std::vector<CoverageSpan> coverage;

  // What its register may rest on.
  [[nodiscard]] Dependencies dependencies() const {
    return {.base = filter.after, .has_cloud = filter.visible.is_whole()};
  }
};

[[nodiscard]] BundleContents choose_contents(const ReadSnapshot& reading, EventFilter asked);

}  // namespace poolbook
