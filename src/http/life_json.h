#pragma once

#include "codec/json_writer.h"
#include "service/lives/story.h"

namespace poolbook {

// The members of a Life in openapi/lives.yaml.
void write_life(JsonWriter& json, const LifeTraces& life, const LifeStory& story);

}  // namespace poolbook
