#include "store/index/timeline_index.h"

#include "store/index/index.h"
#include "store/mirror.h"

namespace poolbook {
namespace {

// pool, position: the MemberChange
constexpr Section member_change_section{Family::index, 'u', position_ends_key};
// pool, position: the TimelineMark as it stands
constexpr Section mark_section{Family::index, 'x', position_ends_key};

constexpr auto decode_mark = mirror::decode<schema::TimelineMark, TimelineMark>;

// One event can start several marks: changes, which have ordinals, and an operation of each type.
Key key_of_span(const PoolId& pool, const TimelineMark& mark) {
  const std::uint64_t after_all_changes = UINT64_MAX - (mark.type == name_of(Operation::Type::rollout) ? 3
                                                        : mark.type == name_of(Operation::Type::scale) ? 2
                                                                                                       : 1);
  return mark_section.key().add(pool).add(mark.from).add(mark.seq).add(after_all_changes);
}

// Calls `visit(time, value)` for a pool's entries in the part of the window that is not pruned.
void walk_window(const ReadSnapshot& snapshot, const Section& section, const PoolId& pool, Window window,
                 const auto& visit) {
  window = snapshot.unpruned(window);
  Scan scan = snapshot.scan(section.family, section.key().add(pool));
  for (bool found = scan.seek(Key{}.add(window.from)); found && time_in(scan.key()) < window.to; found = scan.next())
    visit(time_in(scan.key()), scan.value());
}

class TimelineIndex final : public Index {
 public:
  [[nodiscard]] std::vector<Section> sections() const override { return {member_change_section, mark_section}; }

  void add_history(const HistoryItem& item, HistoryPosition position, Batch& batch) override {
    if (item.pool.empty()) return;
    const auto put = [&](const Section& section, std::string_view bytes) {
      batch.put(Family::index, section.key().add(item.pool).raw(position.key()), bytes);
    };
    if (item.member_change) put(member_change_section, mirror::encode<schema::MemberChange>(*item.member_change));
    if (is_change_of_pool(item)) put(mark_section, mirror::encode<schema::TimelineMark>(mark_of(item)));
  }
};

}  // namespace

std::unique_ptr<Index> make_timeline_index() { return std::make_unique<TimelineIndex>(); }

void index_mark(Batch& batch, const PoolId& pool, const TimelineMark& mark) {
  if (!pool.empty()) batch.put(Family::index, key_of_span(pool, mark), mirror::encode<schema::TimelineMark>(mark));
}

TimelineMark current_mark(const ReadSnapshot& snapshot, const PoolId& pool, const TimelineMark& mark) {
  const std::optional<std::string> bytes = snapshot.get(Family::index, key_of_span(pool, mark));
  return bytes ? decode_mark(*bytes) : mark;
}

void for_each_member_change(const ReadSnapshot& snapshot, const PoolId& pool, Window window,
                            const std::function<void(Timestamp, const MemberChange&)>& visit) {
  walk_window(snapshot, member_change_section, pool, window, [&](Timestamp time, std::string_view bytes) {
    visit(time, mirror::decode<schema::MemberChange, MemberChange>(bytes));
  });
}

void for_each_mark_starting(const ReadSnapshot& snapshot, const PoolId& pool, Window window,
                            const std::function<void(TimelineMark)>& visit) {
  walk_window(snapshot, mark_section, pool, window,
              [&](Timestamp /*time*/, std::string_view bytes) { visit(decode_mark(bytes)); });
}

std::optional<Timestamp> first_member_change(const ReadSnapshot& snapshot, const PoolId& pool, Window window) {
  Scan scan = snapshot.scan(Family::index, member_change_section.key().add(pool));
  if (!scan.seek(Key{}.add(snapshot.unpruned(window).from)) || time_in(scan.key()) >= window.to) return std::nullopt;
  return time_in(scan.key());
}

}  // namespace poolbook
