#pragma once

// A process that only reads a store must not append to it: if the store is a copy, its log would fork. So it leaves a
// note of an export in the store's `spool` folder, for the next writer to log.

#include <filesystem>
#include <functional>
#include <string>

#include "http/access/caller.h"

namespace poolbook {

// What an `access.export` event says.
struct ExportRecord {
  Timestamp time;
  Caller caller;
  std::string address;
  std::string operation;
  Labels filters;
};

[[nodiscard]] std::string export_record_json(const ExportRecord& record);

// Logs a warning, and does not throw, if the note cannot be written.
void leave_export_note(const std::filesystem::path& store, const ExportRecord& record);

// Passes each note to `log`, and removes the note once that has returned. Throws what `log` throws.
void take_export_notes(const std::filesystem::path& store, const std::function<void(const ExportRecord&)>& log);

}  // namespace poolbook
