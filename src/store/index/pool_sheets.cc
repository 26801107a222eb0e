#include "store/index/pool_sheets.h"

#include <algorithm>

#include "codec/difference.h"
#include "store/entries.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// Differences from one whole sheet grow as Nodes are replaced. Past this share of it, a new one is cheaper.
constexpr std::size_t whole_to_difference = 14;

Key sheet_prefix(const QualifiedName& pool) { return Key{Section::sheet}.name(pool.ns).name(pool.name); }

// Each entry is a message of its own: in one message, a Node more would move every pointer.
std::string encode_sheet(const Sheet& sheet, const std::vector<std::string>& messages) {
  Key bytes;
  for (std::size_t at = 0; at < sheet.size(); ++at)
    bytes.name(sheet[at].scope).name(sheet[at].key).add(messages[at].size()).raw(messages[at]);
  return bytes.string();
}

Sheet decode_sheet(std::string_view bytes) {
  Sheet sheet;
  sheet.reserve(bytes.size() / 128);
  while (!bytes.empty()) {
    const std::string_view scope = take_name(bytes);
    const std::string_view key = take_name(bytes);
    const std::size_t size = number_in(bytes);
    const std::string_view message = bytes.substr(number_bytes, size);
    sheet.push_back({std::string{scope}, std::string{key}, decode_entry(message)});
    bytes.remove_prefix(number_bytes + message.size());
  }
  return sheet;
}

}  // namespace

// Most entries are as they were and in the same order, and keep their messages.
bool SheetWriter::follow(Written& written, Sheet sheet) {
  if (sheet == written.last) return false;
  std::vector<std::string> messages;
  messages.reserve(sheet.size());
  for (auto next = written.last.begin(); const SheetEntry& each : sheet) {
    const auto same = std::find(next, written.last.end(), each);
    if (same == written.last.end()) {
      messages.push_back(encode_entry(each.entry));
    } else {
      messages.push_back(std::move(written.messages[static_cast<std::size_t>(same - written.last.begin())]));
      next = same + 1;
    }
  }
  written.last = std::move(sheet);
  written.messages = std::move(messages);
  return true;
}

// A value starts with the seq of the whole sheet, which may be its own.
void SheetWriter::write(Batch& batch, const QualifiedName& pool, Sequence seq, Sheet sheet) {
  const std::string prefix = sheet_prefix(pool).string();
  const Key key = Key{}.raw(prefix).add(seq);
  if (sheet.empty()) {
    by_prefix_.erase(prefix);
    return batch.put(Family::lookup, key);
  }
  Written& written = by_prefix_[prefix];
  if (!follow(written, std::move(sheet))) return;
  std::string bytes = encode_sheet(written.last, written.messages);
  const std::string difference = difference_from(written.whole, bytes);
  if (difference.size() * whole_to_difference < written.whole.size())
    return batch.put(Family::lookup, key, Key{}.add(written.whole_at).raw(difference));
  written.whole_at = seq;
  written.whole = std::move(bytes);
  batch.put(Family::lookup, key, Key{}.add(seq).raw(written.whole));
}

Sheet read_sheet(const ReadSnapshot& snapshot, const QualifiedName& pool, Sequence seq) {
  Scan sheets = snapshot.scan(Family::lookup, sheet_prefix(pool));
  if (!sheets.seek_back(Key{}.add(seq)) || sheets.value().empty()) return {};
  const Sequence whole_at = sequence_in(sheets.value());
  const std::string_view bytes = sheets.value().substr(number_bytes);
  if (whole_at <= snapshot.floor().seq) return {};
  if (whole_at == sequence_in(sheets.key())) return decode_sheet(bytes);
  const std::optional<std::string> whole = snapshot.get(Family::lookup, sheet_prefix(pool).add(whole_at));
  return whole ? decode_sheet(with_difference(std::string_view{*whole}.substr(number_bytes), bytes)) : Sheet{};
}

}  // namespace poolbook
