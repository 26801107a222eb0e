#include "codec/json_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/serializer.hpp>

namespace poolbook {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  return *this;
}

JsonWriter& JsonWriter::member_or_null(std::string_view name, std::string_view text) {
  return text.empty() ? member(name, std::nullopt) : member(name, text);
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate();
  const auto is_plain = [](unsigned char c) { return c >= ' ' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {  // Setting a serializer up costs more than most texts do.
    text_ += '"';
    text_ += text;
    text_ += '"';
    return *this;
  }
  boost::json::serializer serializer;
  serializer.reset(boost::json::string_view{text.data(), text.size()});
  std::array<char, 512> buffer;
  while (!serializer.done()) {
    const boost::json::string_view part = serializer.read(buffer.data(), buffer.size());
    text_.append(part.data(), part.size());
  }
  return *this;
}

JsonWriter& JsonWriter::value(RawJson json) {
  separate();
  text_ += json.text.empty() ? "null" : json.text;
  return *this;
}

JsonWriter& JsonWriter::value(Duration duration) {
  return value(RawJson{fmt::format("{}", std::chrono::duration<double>{duration}.count())});
}

JsonWriter& JsonWriter::value(Timestamp time) { return value(format_time(time)); }

void JsonWriter::separate() {
  if (!text_.empty() && text_.back() != '{' && text_.back() != '[' && text_.back() != ':') text_ += ',';
}

}  // namespace poolbook
