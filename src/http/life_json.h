#pragma once

#include "codec/json_writer.h"
#include "query/lives/story.h"

namespace poolbook {

[[nodiscard]] bool is_gone(const LifeTraces& life, const LifeStory& story);

// The members of a Life in openapi/lives.yaml.
void write_life(JsonWriter& json, const LifeTraces& life, const LifeStory& story);

}  // namespace poolbook
