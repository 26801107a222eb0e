#include "store/index/index.h"

#include "store/index/event_index.h"
#include "store/index/evidence_index.h"
#include "store/index/history_index.h"
#include "store/index/object_index.h"
#include "store/index/pool_index.h"
#include "store/index/postings.h"
#include "store/index/state_index.h"
#include "store/index/timeline_index.h"
#include "store/log/tree.h"

namespace poolbook {

Indexes make_indexes() {
  Indexes indexes;
  indexes.push_back(make_tree_index());
  indexes.push_back(make_event_index());
  indexes.push_back(make_postings_index());
  indexes.push_back(make_evidence_index());
  indexes.push_back(make_state_index());
  indexes.push_back(make_pool_index());
  indexes.push_back(make_object_index());
  indexes.push_back(make_history_index());
  indexes.push_back(make_derived_index());
  indexes.push_back(make_coverage_index());
  indexes.push_back(make_timeline_index());
  return indexes;
}

Key Section::key() const {
  Key key;
  key.bytes_.reserve(112);  // Few keys are longer.
  key.bytes_ += letter;
  return key;
}

Origin seq_starts_key(std::string_view key, std::string_view /*value*/) {
  return {sequence_in(key.substr(1)), key.substr(0, 1)};
}

Origin seq_ends_key(std::string_view key, std::string_view /*value*/) {
  return {sequence_in(key.substr(key.size() - number_bytes)), key.substr(0, key.size() - number_bytes)};
}

Origin seq_ends_unordered_key(std::string_view key, std::string_view value) { return {seq_ends_key(key, value).seq}; }

Origin seq_starts_value(std::string_view /*key*/, std::string_view value) {
  return {.seq = sequence_in(value), .is_rewritten = true};
}

Origin position_ends_key(std::string_view key, std::string_view /*value*/) {
  return {sequence_in(key.substr(key.size() - 2 * number_bytes)), key.substr(0, key.size() - 3 * number_bytes)};
}

}  // namespace poolbook
