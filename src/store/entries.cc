#include "store/entries.h"

#include <fmt/core.h>

#include <boost/mp11/algorithm.hpp>

#include "model/errors.h"
#include "store/mirror.h"

namespace poolbook {
namespace {

void write_entry(capnp::DynamicStruct::Builder out, const StateEntry& entry) {
  const auto field = out.getSchema().getFields()[static_cast<unsigned>(entry.index())];
  std::visit([&](const auto& value) { mirror::write(out, field, value); }, entry);
}

StateEntry read_entry(capnp::DynamicStruct::Reader in) {
  const capnp::StructSchema::Field field = KJ_REQUIRE_NONNULL(in.which(), "an entry is of no known type");
  StateEntry entry;
  boost::mp11::mp_with_index<std::variant_size_v<StateEntry>>(
      field.getIndex(), [&](auto table) { mirror::read(in.get(field), entry.emplace<table>()); });
  return entry;
}

template <class Root>
auto decode(std::string_view bytes, const auto& read) try {
  MessageReader message{bytes};
  return read(message.root<Root>());
} catch (const kj::Exception& failure) {
  throw StoreError(fmt::format("an index is damaged, so run 'poolbook rebuild': {}", failure.getDescription().cStr()));
}

}  // namespace

std::string encode_entry(const StateEntry& entry) {
  MessageBuilder message;
  write_entry(message.initRoot<schema::Entry>(), entry);
  return message.bytes();
}

StateEntry decode_entry(std::string_view bytes) { return decode<schema::Entry>(bytes, read_entry); }

std::string encode_history_item(const HistoryItem& item) {
  MessageBuilder message;
  mirror::write_struct(message.initRoot<schema::HistoryItem>(), item);
  return message.bytes();
}

HistoryItem decode_history_item(std::string_view bytes) {
  return decode<schema::HistoryItem>(bytes, [](capnp::DynamicStruct::Reader in) {
    HistoryItem item;
    mirror::read(in, item);
    return item;
  });
}

std::string encode_scope(const Scope& scope) {
  MessageBuilder message;
  auto out = message.initRoot<schema::ScopeCopy>();
  auto keys = out.initKeys(static_cast<unsigned>(scope.size()));
  auto entries = out.initEntries(keys.size());
  unsigned index = 0;
  scope.for_each([&](const std::string& key, const StateEntry& entry) {
    keys.set(index, as_text(key));
    write_entry(entries[index++], entry);
  });
  return message.bytes();
}

Scope decode_scope(std::string_view bytes, const EntryFilter& wanted) {
  return decode<schema::ScopeCopy>(bytes, [&](schema::ScopeCopy::Reader in) {
    Scope scope;
    const auto keys = in.getKeys();
    const auto entries = in.getEntries();
    KJ_REQUIRE(keys.size() == entries.size());
    for (unsigned index = 0; index < keys.size(); ++index) {
      const std::string_view key{keys[index].begin(), keys[index].size()};
      const auto table = static_cast<std::size_t>(entries[index].which());
      if (wanted(table, key)) scope.put(std::string{key}, read_entry(entries[index]));
    }
    return scope;
  });
}

}  // namespace poolbook
