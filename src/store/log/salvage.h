#pragma once

// Makes sure that recovering a damaged store loses no more events than the damage did.

#include <filesystem>

#include "store/database.h"

namespace poolbook {

// A writer deletes the tables that the manifest does not name. Throws DamageError, having changed nothing, if one of
// those holds events that the store otherwise lacks.
void refuse_to_discard_tables(const std::filesystem::path& store);

// The log's table can reach further than the head, if the write-ahead log is lost. Moves the head to its last event,
// and leaves the indexes to be rebuilt.
void keep_events_past_head(Database& database);

}  // namespace poolbook
