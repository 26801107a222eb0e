// What poolbook wrote itself, and reads back after a disk or a stranger has had it.

#include <algorithm>

#include "codec/difference.h"
#include "codec/line.h"
#include "fuzz/target.h"
#include "store/entries.h"
#include "store/log/record.h"

namespace poolbook::fuzz {
namespace {

constexpr Sequence record_seq{1000};

// Requires that what `decode` makes of `bytes` comes back the same through `encode`.
bool round_trip(std::string_view bytes, const auto& decode, const auto& encode) {
  const std::string written = encode(decode(bytes));
  require(surely("what is written can be read", [&] { return encode(decode(written)); }) == written,
          "what is written reads back the same");
  return true;
}

bool fuzz_line(std::string_view text) { return round_trip(text, parse_line, line_of); }

Seeds line_seeds() {
  Seeds lines;
  for (const Input& input : sample_inputs()) lines.push_back(line_of(input.event));
  return lines;
}

bool fuzz_record(std::string_view bytes) {
  const auto decode = [](std::string_view stored) { return decode_record(record_seq, stored); };
  (void)line_of({.envelope = decode(bytes).envelope, .data = std::make_shared<const std::string>("{}")});
  return round_trip(bytes, decode, encode_record);
}

Seeds record_seeds() {
  Seeds records;
  for (Input& input : sample_inputs()) {
    input.event.envelope.seq = record_seq;
    records.push_back(encode_record({.envelope = input.event.envelope, .previous = {7}, .depth = 1, .payload = "{}"}));
  }
  return records;
}

// The input is taken as a version, and as a difference.
bool fuzz_difference(std::string_view bytes) {
  static const std::string base = samples("watch").front();
  const std::string changed = std::string{bytes} + base.substr(std::min(bytes.size(), base.size()));
  Record record;
  set_difference(record, difference_between(base, changed));
  require(surely("a difference can be applied", [&] { return apply_difference(record, base); }) == changed,
          "a difference gives its version back");
  record.payload = bytes;
  (void)apply_difference(record, base);
  return true;
}

Seeds difference_seeds() {
  Seeds differences;
  for (const std::string& version : samples("watch")) {
    Record record;
    set_difference(record, difference_between("", version));
    differences.push_back(record.payload);
  }
  return differences;
}

std::vector<StateEntry> sample_entries() {
  std::vector<StateEntry> entries;
  const auto add = [&]<class T>(const T& value) {
    if constexpr (std::is_constructible_v<StateEntry, T>) entries.emplace_back(value);
  };
  for (const Input& input : sample_inputs()) {
    const auto* version = std::get_if<Version>(&input.change);
    version != nullptr ? std::visit(add, version->facts) : std::visit(add, input.change);
  }
  return entries;
}

bool fuzz_entry(std::string_view bytes) { return round_trip(bytes, decode_entry, encode_entry); }

Seeds entry_seeds() {
  Seeds seeds;
  std::ranges::transform(sample_entries(), std::back_inserter(seeds), encode_entry);
  return seeds;
}

bool fuzz_scope(std::string_view bytes) { return round_trip(bytes, decode_scope, encode_scope); }

Seeds scope_seeds() {
  Scope scope;
  for (const StateEntry& entry : sample_entries()) scope.put("key", entry);
  return {encode_scope(scope)};
}

bool fuzz_history(std::string_view bytes) { return round_trip(bytes, decode_history_item, encode_history_item); }

Seeds history_seeds() {
  return {encode_history_item({.seq = record_seq,
                               .type = HistoryType::replicas_changed,
                               .subject = {.kind = "MachinePool"},
                               .old_value = FieldValue{.number = 2},
                               .step = TopologyStep{},
                               .pool = {"team", "workers"}})};
}

}  // namespace

std::vector<Target> stored_targets() {
  return {{"line", fuzz_line, line_seeds},
          {"record", fuzz_record, record_seeds},
          {"difference", fuzz_difference, difference_seeds},
          {"entry", fuzz_entry, entry_seeds},
          {"scope", fuzz_scope, scope_seeds},
          {"history", fuzz_history, history_seeds}};
}

}  // namespace poolbook::fuzz
