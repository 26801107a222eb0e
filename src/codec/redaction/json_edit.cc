#include "codec/redaction/json_edit.h"

#include "codec/json.h"

namespace poolbook {

void JsonEdit::add(std::size_t at, JsonEdit inner) {
  inner.position = at;
  if (!inner.empty()) within.push_back(std::move(inner));
}

std::string edited(std::string_view json, const JsonEdit& edit) {
  if (edit.replacement) return *edit.replacement;
  std::vector<std::string_view> values;
  if (json.starts_with('[')) {
    values = raw_items(json);
  } else {
    for (const auto& [key, value] : raw_members(json)) values.push_back(value);
  }
  std::string result;
  std::size_t copied = 0;
  for (const JsonEdit& inner : edit.within) {
    const std::string_view value = values.at(inner.position);
    const auto start = static_cast<std::size_t>(value.data() - json.data());
    result.append(json.substr(copied, start - copied)).append(edited(value, inner));
    copied = start + value.size();
  }
  return result.append(json.substr(copied));
}

}  // namespace poolbook
