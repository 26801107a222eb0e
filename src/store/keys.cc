#include "store/keys.h"

#include <boost/endian/conversion.hpp>

#include "model/errors.h"

namespace poolbook {
namespace {

// Flipping it makes times before the epoch sort first.
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

}  // namespace

Key& Key::add(std::uint64_t number) {
  const std::uint64_t big = boost::endian::native_to_big(number);
  return raw({reinterpret_cast<const char*>(&big), sizeof big});
}

Key& Key::add(Timestamp time) { return add(static_cast<std::uint64_t>(time.time_since_epoch().count()) ^ sign_bit); }

Key& Key::add(const ObjectId& id) { return name(id.source).name(id.group).name(id.kind).name(id.ns).name(id.name); }

// Names are UTF-8, which never holds the byte 0xff.
Key& Key::name(std::string_view text) { return raw(text).raw("\xff"); }

Key& Key::byte(std::size_t value) {
  bytes_ += static_cast<char>(value);
  return *this;
}

Key& Key::raw(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

std::uint64_t number_in(std::string_view bytes) {
  if (bytes.size() < number_bytes) throw StoreError("the store is damaged: a key is too short");
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(bytes.data()));
}

std::string_view take_name(std::string_view& bytes) {
  const std::string_view name = bytes.substr(0, bytes.find('\xff'));
  bytes = bytes.substr(name.size() + 1);
  return name;
}

Timestamp time_in(std::string_view bytes) {
  return Timestamp{Duration{static_cast<std::int64_t>(number_in(bytes) ^ sign_bit)}};
}

}  // namespace poolbook
