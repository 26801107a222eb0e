#include "store/index/history_index.h"

#include "store/entries.h"
#include "store/index/index.h"

namespace poolbook {
namespace {

// stream, position: the item
constexpr Section history_section{Family::index, 'h', position_ends_key};

Key stream_key(const Stream& stream) {
  if (const auto* pool = std::get_if<PoolId>(&stream)) return history_section.key().raw("p").add(*pool);
  if (const auto* check = std::get_if<QualifiedName>(&stream))
    return history_section.key().raw("h").name(check->text());
  if (const auto* cluster = std::get_if<ClusterId>(&stream))
    return history_section.key().raw("c").name(cluster->text());
  return history_section.key().raw("d").name("");
}

class HistoryIndex final : public Index {
 public:
  [[nodiscard]] std::vector<Section> sections() const override { return {history_section}; }

  void add_history(const HistoryItem& item, HistoryPosition position, Batch& batch) override {
    if (item.quiet) return;
    const std::string bytes = encode_history_item(item);
    const auto put = [&](const Stream& stream) {
      batch.put(Family::index, stream_key(stream).raw(position.key()), bytes);
    };
    if (!item.pool.empty()) put(item.pool);
    if (!item.check.empty()) put(item.check);
    if (!item.cluster.empty()) put(item.cluster);
    if (item.type == HistoryType::pool_deleted) put(DeletedPools{});
  }
};

}  // namespace

std::unique_ptr<Index> make_history_index() { return std::make_unique<HistoryIndex>(); }

Page<HistoryItem> read_history(const ReadSnapshot& snapshot, const Stream& stream, Window window,
                               const PageRequest& request, const HistoryTypes& types) {
  window = snapshot.unpruned(window);
  Page<HistoryItem> page;
  Scan scan = snapshot.scan(Family::index, stream_key(stream));
  walk(scan, Key{}.add(window.from), Key{}.add(window.to), request, [&] {
    HistoryItem item = decode_history_item(scan.value());
    return (!types.empty() && !types.contains(item.type)) || page.add(request, scan.key(), std::move(item));
  });
  return page;
}

std::string history_prefix(const Stream& stream) { return stream_key(stream).string(); }

}  // namespace poolbook
