// Nearly every change of bytes breaks JSON, and so tests only simdjson. Half of the mutations change one value instead.

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t max_size);

namespace {

// clang-format off
constexpr auto odd_values = std::to_array<std::string_view>({
    "null", "true", "0", "-1", "1.5", "1e308", "2147483648", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "[]", "[null]", "[{}]", "{}", R"({"":{}})", R"("")", R"("/")", R"("%")", R"("\u0000")",
    R"("é")", R"("0000-01-01T00:00:00Z")", R"("9999-12-31T23:59:59.999999Z")", R"("99999999999999999999%")"});
// clang-format on

// Of the value that starts `text`, as far as that can be told without parsing.
std::size_t value_length(std::string_view text) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char c = text[index];
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) {
      index += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == ',' ? depth == 0 : (c == '}' || c == ']') && depth-- == 0) {
      return index;
    }
  }
  return text.size();
}

std::vector<std::string_view> member_values(std::string_view text) {
  std::vector<std::string_view> values;
  for (std::size_t colon = 0; (colon = text.find("\":")) != std::string_view::npos;) {
    text.remove_prefix(colon + 2);
    values.push_back(text.substr(0, value_length(text)));
  }
  return values;
}

std::string mutated_string(std::string_view quoted) {
  constexpr std::size_t room = 16;
  std::string text{quoted.substr(1, quoted.size() - 2)};
  const std::size_t size = text.size();
  text.resize(size + room);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  std::erase_if(text, [](char c) { return c < ' ' || c > '~'; });
  return '"' + text + '"';
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::mt19937 random{seed};
  const std::string_view input{reinterpret_cast<const char*>(bytes), size};
  const std::vector<std::string_view> values = member_values(input);
  if (values.empty() || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, max_size);

  const std::string_view old_value = values[random() % values.size()];
  std::string value{random() % 4 == 0 ? values[random() % values.size()] : odd_values[random() % odd_values.size()]};
  if (old_value.size() > 2 && old_value.starts_with('"') && random() % 2 == 0) value = mutated_string(old_value);
  std::string output{input};
  output.replace(static_cast<std::size_t>(old_value.data() - input.data()), old_value.size(), value);
  output.resize(std::min(output.size(), max_size));
  std::ranges::copy(output, bytes);
  return output.size();
}
