#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ingest/files/import.h"

namespace poolbook {

// Orders the objects of a snapshot, so that no rule sees one before those that it refers to.
enum class Stage { recorded, cluster, node, cloud, infrastructure, machine, pool, health_check };

// Where an entry's time comes from.
enum class Dating { own, watch, snapshot };

// What one line or one object gives. Its items stay together through the merge.
struct Entry {
  Timestamp time;
  Stage stage = Stage::recorded;
  Dating dating = Dating::own;
  std::vector<Item> items;
  bool ignored = false;  // It is well-formed and of no concern.
  std::string line;      // JSON that reads back as these items, whatever the options. Only with Reading::keep_lines.
};

// Moves an entry's items to the end of a submission.
void append(Submission& submission, Entry& entry);

class LineCrew;

// What holds for all the files of one import, or for one body.
struct Reading {
  ReadOptions options;
  Timestamp now;  // For manifests, which hold no time at all.
  bool keep_lines = false;
  bool keep_unreadable = false;    // Whether nobody could mend a fault and send it again, as with a webhook.
  Allowance* allowance = nullptr;  // Null for files, which are streamed.
  LineCrew* crew = nullptr;        // If set, it reads lines ahead.

  [[nodiscard]] bool is_of_files() const { return allowance == nullptr; }
  // As the Allowance's, if there is one.
  void count_items(std::size_t count) const {
    if (allowance != nullptr) allowance->count_items(count);
  }
  [[nodiscard]] bool keeps_unreadable() const { return allowance == nullptr || allowance->keeps_unreadable(); }
};

}  // namespace poolbook
