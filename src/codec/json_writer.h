#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "model/sequence.h"
#include "model/time.h"

namespace poolbook {

// Text that is already JSON. Empty text is written as null.
struct RawJson {
  std::string_view text;
};

// An identity, such as a ClusterId, which is written as its text.
template <class T>
concept HasText = requires(const T& id) { T::from_text(id.text()); };

// Writes JSON without whitespace, in the order of the calls. `value` also takes any T for which
// `void write_json(JsonWriter&, const T&)` is declared.
class JsonWriter {
 public:
  JsonWriter() { text_.reserve(256); }

  // These write the brackets around what `body` writes.
  JsonWriter& object(const std::invocable auto& body) { return enclose('{', body, '}'); }
  JsonWriter& array(const std::invocable auto& body) { return enclose('[', body, ']'); }
  JsonWriter& object(std::string_view name, const std::invocable auto& body) { return key(name).object(body); }
  JsonWriter& array(std::string_view name, const std::invocable auto& body) { return key(name).array(body); }

  // Writes an array with an object for each item. `write(item)` or `write(writer, item)` writes the members of one.
  JsonWriter& objects(std::string_view name, auto&& items, const auto& write) {
    const auto write_members = [&](const auto& item) {
      if constexpr (std::invocable<decltype(write), JsonWriter&, decltype(item)>) {
        write(*this, item);
      } else {
        write(item);
      }
    };
    return array(name, [&] {
      for (const auto& item : items) object([&] { write_members(item); });
    });
  }
  // Writes a member that is an object with the keys and values of a map.
  JsonWriter& map(std::string_view name, auto&& entries) {
    return object(name, [&] {
      for (const auto& [each, content] : entries) member(each, content);
    });
  }

  JsonWriter& key(std::string_view name);
  JsonWriter& member(std::string_view name, const auto& content) { return key(name).value(content); }
  // Writes null for empty text.
  JsonWriter& member_or_null(std::string_view name, std::string_view text);
  JsonWriter& member_or_null(std::string_view name, const HasText auto& id) { return member_or_null(name, id.text()); }

  JsonWriter& value(std::string_view text);
  JsonWriter& value(const HasText auto& id) { return value(id.text()); }
  JsonWriter& value(RawJson json);
  JsonWriter& value(std::nullopt_t /*null*/) { return value(RawJson{}); }
  JsonWriter& value(Timestamp time);
  JsonWriter& value(Duration duration);  // In seconds.
  JsonWriter& value(Sequence seq) { return value(seq.value); }
  JsonWriter& value(std::same_as<bool> auto flag) { return value(RawJson{flag ? "true" : "false"}); }
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  JsonWriter& value(T number) {
    return value(RawJson{std::to_string(number)});
  }
  template <class T>
  JsonWriter& value(const std::optional<T>& maybe) {
    return maybe ? value(*maybe) : value(std::nullopt);
  }
  template <std::ranges::range List>
    requires(!std::convertible_to<List, std::string_view>)
  JsonWriter& value(const List& items) {
    return array([&] {
      for (const auto& item : items) value(item);
    });
  }
  template <class T>
    requires requires(JsonWriter& writer, const T& custom) { write_json(writer, custom); }
  JsonWriter& value(const T& custom) {
    write_json(*this, custom);
    return *this;
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  JsonWriter& enclose(char open, const auto& body, char close) {
    separate();
    text_ += open;
    body();
    text_ += close;
    return *this;
  }
  void separate();

  std::string text_;
};

[[nodiscard]] std::string to_json(const auto& content) { return JsonWriter{}.value(content).take(); }

// Returns the object whose members `body` writes to the writer that it is given.
[[nodiscard]] std::string json_object(const std::invocable<JsonWriter&> auto& body) {
  JsonWriter writer;
  return writer.object([&] { body(writer); }).take();
}

}  // namespace poolbook
