#pragma once

#include "query/lives/cause.h"
#include "store/store.h"

namespace poolbook {

struct LifeStory {
  std::vector<LifeStep> steps;  // With their actors.
  std::optional<LifeEnd> end;
};

// Looks up what the rules in query/lives need to tell a life. `with_cloud` lets them use the cloud's events.
[[nodiscard]] LifeStory tell_life(const ReadSnapshot& reading, const LifeTraces& life, bool with_cloud);

}  // namespace poolbook
