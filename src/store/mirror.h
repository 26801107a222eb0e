#pragma once

// Copies between a struct of the model and the Cap'n Proto struct that mirrors it member by member, so that a new
// member needs a line in each and no code. A mismatch in the number or the types of members throws kj::Exception.

#include <boost/pfr/core.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "model/selector.h"
#include "model/sequence.h"
#include "model/time.h"
#include "store/message.h"

namespace poolbook::mirror {

// What is stored as one number, and as which.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Timestamp> ||
                 std::is_same_v<T, Duration> || std::is_same_v<T, Sequence>;

inline bool to_number(bool flag) { return flag; }
inline std::int64_t to_number(std::int64_t number) { return number; }
inline std::int64_t to_number(Duration duration) { return duration.count(); }
inline std::int64_t to_number(Timestamp time) { return time.time_since_epoch().count(); }
inline std::uint64_t to_number(Sequence seq) { return seq.value; }
template <class T>
  requires std::is_enum_v<T>
std::uint8_t to_number(T value) {
  return static_cast<std::uint8_t>(value);
}

template <class T>
constexpr bool is_optional = false;
template <class T>
constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept Collection = !std::is_same_v<T, std::string> && requires(T items) { items.begin(); };

template <class T>
void write_struct(capnp::DynamicStruct::Builder out, const T& value);

// `slot` is a field of a struct, or an index of a list.
template <class Parent, class Slot, class T>
void write(Parent parent, Slot slot, const T& value) {
  if constexpr (Scalar<T>) {
    parent.set(slot, to_number(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!value.empty()) parent.set(slot, as_text(value));
  } else if constexpr (is_optional<T>) {
    if (!value) return;
    if constexpr (Scalar<typename T::value_type>) {
      write_struct(parent.init(slot).template as<capnp::DynamicStruct>(), std::tuple{*value});
    } else {
      write(parent, slot, *value);
    }
  } else if constexpr (Collection<T>) {
    auto list = parent.init(slot, static_cast<unsigned>(value.size())).template as<capnp::DynamicList>();
    for (unsigned index = 0; const auto& item : value) write(list, index++, item);
  } else if constexpr (std::is_same_v<Slot, unsigned>) {
    write_struct(parent[slot].template as<capnp::DynamicStruct>(), value);
  } else {
    write_struct(parent.init(slot).template as<capnp::DynamicStruct>(), value);
  }
}

// Calls `visit(field, member)` for each member of an aggregate, a pair or a tuple.
template <class T>
void for_each_member(capnp::StructSchema schema, T& value, const auto& visit) {
  const auto visit_all = [&](auto&... members) {
    const auto fields = schema.getFields();
    KJ_REQUIRE(fields.size() == sizeof...(members), "the schema does not mirror the model",
               schema.getShortDisplayName());
    unsigned index = 0;
    (visit(fields[index++], members), ...);
  };
  if constexpr (std::is_aggregate_v<T>) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      visit_all(boost::pfr::get<Index>(value)...);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<std::remove_const_t<T>>>{});
  } else {
    std::apply(visit_all, value);
  }
}

template <class T>
void write_struct(capnp::DynamicStruct::Builder out, const T& value) {
  for_each_member(out.getSchema(), value,
                  [&](capnp::StructSchema::Field field, const auto& member) { write(out, field, member); });
}

template <class T>
void read(const capnp::DynamicValue::Reader& in, T& value) {
  if constexpr (std::is_same_v<T, Timestamp>) {
    value = Timestamp{Duration{in.as<std::int64_t>()}};
  } else if constexpr (Scalar<T>) {
    value = T{in.as<decltype(to_number(value))>()};
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = as_string(in.as<capnp::Text>());
  } else if constexpr (is_optional<T>) {
    if constexpr (Scalar<typename T::value_type>) {
      auto boxed = std::tie(value.emplace());
      read(in, boxed);
    } else {
      read(in, value.emplace());
    }
  } else if constexpr (std::is_same_v<T, Labels>) {
    std::vector<std::pair<std::string, std::string>> pairs;
    read(in, pairs);
    value.insert(std::make_move_iterator(pairs.begin()), std::make_move_iterator(pairs.end()));
  } else if constexpr (Collection<T>) {
    const auto list = in.as<capnp::DynamicList>();
    value.resize(list.size());
    for (unsigned index = 0; index < list.size(); ++index) read(list[index], value[index]);
  } else {
    const auto members = in.as<capnp::DynamicStruct>();
    for_each_member(members.getSchema(), value, [&]<class Member>(capnp::StructSchema::Field field, Member& member) {
      if (!is_optional<Member> || members.has(field)) read(members.get(field), member);
    });
  }
}

}  // namespace poolbook::mirror
