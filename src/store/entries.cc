#include "store/entries.h"

#include <boost/mp11/algorithm.hpp>

#include "store/mirror.h"

namespace poolbook {
namespace {

// An Entry is a union of pointers: its data is their number, and they share one slot.
template <class T>
void write_entry(capnp::AnyStruct::Builder out, const T& value) {
  boost::endian::store_little_u16(out.getDataSection().begin(), table_of<T>());
  mirror::write_pointer(out.getPointerSection()[0], mirror::layout_of<schema::Entry>().parts[table_of<T>()], value);
}

StateEntry read_entry(schema::Entry::Reader in) {
  const auto index = static_cast<std::size_t>(in.which());
  const auto pointers = capnp::AnyStruct::Reader{in}.getPointerSection();
  KJ_REQUIRE(index < std::variant_size_v<StateEntry> && pointers.size() > 0, "an entry is of no known type");
  const mirror::Layout& layout = mirror::layout_of<schema::Entry>().parts[index];
  StateEntry entry;
  boost::mp11::mp_with_index<std::variant_size_v<StateEntry>>(
      index, [&](auto table) { mirror::read_pointer(pointers[0], layout, entry.emplace<table>()); });
  // Format 1 knew only one kind of pool.
  if (auto* pool = std::get_if<Pool>(&entry); pool != nullptr && pool->kind.empty()) pool->kind = machine_pool_kind;
  return entry;
}

}  // namespace

std::string encode_entry(const StateEntry& entry) {
  MessageBuilder message;
  std::visit([&](const auto& value) { write_entry(message.initRoot<schema::Entry>(), value); }, entry);
  return message.bytes();
}

StateEntry decode_entry(std::string_view bytes) { return mirror::decode_with<schema::Entry>(bytes, read_entry); }

std::string encode_history_item(const HistoryItem& item) { return mirror::encode<schema::HistoryItem>(item); }

HistoryItem decode_history_item(std::string_view bytes) {
  return mirror::decode<schema::HistoryItem, HistoryItem>(bytes);
}

std::string encode_scope(const Scope& scope) {
  MessageBuilder message;
  auto out = message.initRoot<schema::ScopeCopy>();
  auto keys = out.initKeys(static_cast<unsigned>(scope.size()));
  auto entries = out.initEntries(keys.size());
  unsigned index = 0;
  scope.for_each([&](const std::string& key, const auto& value) {
    keys.set(index, as_text(key));
    write_entry(entries[index++], value);
  });
  return message.bytes();
}

Scope decode_scope(std::string_view bytes) {
  Scope scope;
  for_each_entry_in(bytes, {}, [&](const std::string& key, StateEntry entry) { scope.put(key, std::move(entry)); });
  return scope;
}

void for_each_entry_in(std::string_view bytes, const EntryFilter& wanted,
                       const std::function<void(const std::string& key, StateEntry entry)>& visit) {
  mirror::decode_with<schema::ScopeCopy>(bytes, [&](schema::ScopeCopy::Reader in) {
    const auto keys = in.getKeys();
    const auto entries = in.getEntries();
    KJ_REQUIRE(keys.size() == entries.size());
    for (unsigned index = 0; index < keys.size(); ++index) {
      const std::string_view key{keys[index].begin(), keys[index].size()};
      const auto table = static_cast<std::size_t>(entries[index].which());
      if (!wanted || wanted(table, key)) visit(std::string{key}, read_entry(entries[index]));
    }
  });
}

}  // namespace poolbook
