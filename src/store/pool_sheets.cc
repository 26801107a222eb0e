#include "store/pool_sheets.h"

#include "store/difference.h"
#include "store/entries.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// Differences from one whole sheet grow as Nodes are replaced. Past this share of it, a new one is cheaper.
constexpr std::size_t whole_to_difference = 14;

Key sheet_prefix(const QualifiedName& pool) { return Key{Section::sheet}.name(pool.ns).name(pool.name); }

// Each entry is a message of its own: in one message, a Node more would move every pointer.
std::string encode_sheet(const Sheet& sheet) {
  Key bytes;
  for (const auto& [scope, key, entry] : sheet) {
    const std::string message = encode_entry(entry);
    bytes.name(scope).name(key).add(message.size()).raw(message);
  }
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

// A value starts with the seq of the whole sheet, which may be its own.
void SheetWriter::write(Batch& batch, const QualifiedName& pool, Sequence seq, const Sheet& sheet) {
  const std::string prefix = sheet_prefix(pool).string();
  const Key key = Key{}.raw(prefix).add(seq);
  if (sheet.empty()) {
    by_prefix_.erase(prefix);
    return batch.put(Family::lookup, key);
  }
  Written& written = by_prefix_[prefix];
  std::string bytes = encode_sheet(sheet);
  if (bytes == written.last) return;
  written.last = std::move(bytes);
  const std::string difference = difference_from(written.whole, written.last);
  if (difference.size() * whole_to_difference < written.whole.size())
    return batch.put(Family::lookup, key, Key{}.add(written.whole_at).raw(difference));
  written.whole_at = seq;
  written.whole = written.last;
  batch.put(Family::lookup, key, Key{}.add(seq).raw(written.whole));
}

Sheet read_sheet(const StoreReading& reading, const QualifiedName& pool, Sequence seq) {
  Scan sheets = reading.scan(Family::lookup, sheet_prefix(pool));
  if (!sheets.seek_back(Key{}.add(seq)) || sheets.value().empty()) return {};
  const Sequence whole_at = sequence_in(sheets.value());
  const std::string_view bytes = sheets.value().substr(number_bytes);
  if (whole_at <= reading.floor().seq) return {};
  if (whole_at == sequence_in(sheets.key())) return decode_sheet(bytes);
  const std::optional<std::string> whole = reading.get(Family::lookup, sheet_prefix(pool).add(whole_at));
  return whole ? decode_sheet(with_difference(std::string_view{*whole}.substr(number_bytes), bytes)) : Sheet{};
}

}  // namespace poolbook
