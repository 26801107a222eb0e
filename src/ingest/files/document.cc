#include "ingest/files/document.h"

#include <fmt/core.h>

#include <algorithm>

#include "codec/json.h"
#include "ingest/files/faults.h"

namespace poolbook {

Document::Document(std::string_view json) : json_(json), members_(raw_members(json)) {}

std::string_view Document::raw(std::string_view key) const {
  const auto found = std::ranges::find_if(members_, [&](const auto& member) { return member.first == key; });
  return found == members_.end() ? std::string_view{} : found->second;
}

std::string Document::text(std::string_view key) const {
  const std::string_view json = raw(key);
  if (json.empty() || json == "null") return {};
  if (!json.starts_with('"')) throw InputError(fmt::format("'{}' is not a string", key));
  return JsonDocument{json}.root().string();
}

std::vector<std::string_view> Document::items(std::string_view key) const {
  const std::string_view json = raw(key);
  if (json.empty() || json == "null") return {};
  if (!json.starts_with('[')) throw InputError(fmt::format("'{}' is not an array", key));
  return raw_items(json);
}

void Document::for_each_item(const std::function<void(std::string_view json)>& read) const {
  for (std::size_t number = 1; const std::string_view json : items("items")) {
    try {
      read(json);
    } catch (const InputError&) {
      rethrow_with(fmt::format("item {}: ", number));
    }
    ++number;
  }
}

std::unique_ptr<DocumentReader> read_documents(ByteSource source) {
  ByteWindow input{std::move(source)};
  if (input.starts_with(byte_order_mark)) input.drop(byte_order_mark.size());
  std::size_t blanks = 0;
  do {
    blanks = std::min(input.bytes().find_first_not_of(json_whitespace, blanks), input.bytes().size());
  } while (blanks == input.bytes().size() && blanks < max_document_bytes && input.extend());
  const std::string_view text = input.bytes().substr(blanks);
  const bool is_json = text.empty() || text.starts_with('{') || text.starts_with('[');
  return is_json ? read_json(std::move(input)) : read_yaml(std::move(input));
}

}  // namespace poolbook
