#pragma once

#include <functional>
#include <vector>

#include "store/index/life_index.h"

namespace poolbook {

// Works out the summaries of these lives as `why` would, and hands them to `take` for as long as that returns true.
void summarise_lives(const ReadSnapshot& snapshot, std::vector<StaleLives> stale,
                     const std::function<bool(const SummarisedLives&)>& take);

// Divides the lives into one share for each thread, and keeps those together that are quicker to summarise together.
[[nodiscard]] std::vector<std::vector<StaleLives>> divide_for_threads(std::vector<StaleLives> stale,
                                                                      std::size_t threads);

// Visits every life of the `wanted` clusters, in no order, whether its summary is stored or not.
void for_each_life(const ReadSnapshot& snapshot, const std::function<bool(const ClusterId&)>& wanted,
                   const VisitLife& visit);

}  // namespace poolbook
