#include "codec/heartbeats.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "codec/line.h"

namespace poolbook {
namespace {

// In valid JSON without whitespace, these can only end a key and open its value.
constexpr std::string_view uid_opening = R"("uid":")";
constexpr std::string_view version_opening = R"("resourceVersion":")";
constexpr std::array<std::string_view, 2> time_openings{R"("lastHeartbeatTime":")", R"("time":")"};

// string_view::find stops at every quotation mark.
std::size_t end_of_first(std::string_view part, std::string_view text, std::size_t from = 0) {
  const auto* found =
      static_cast<const char*>(::memmem(text.data() + from, text.size() - from, part.data(), part.size()));
  return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data()) + part.size();
}

// It may be an owner's. It only has to find the last text, which is then compared.
std::string first_uid_in(std::string_view json) {
  const std::size_t begin = end_of_first(uid_opening, json);
  return begin == std::string_view::npos ? "" : std::string{json.substr(begin, json.find('"', begin) - begin)};
}

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

// Each stops short of any escape, in which a digit means something else.
std::vector<Heartbeats::Stretch> Heartbeats::values_of(std::string_view opening, std::string_view json) {
  std::vector<Stretch> values;
  for (std::size_t at = end_of_first(opening, json); at != std::string_view::npos; at = end_of_first(opening, json, at))
    values.push_back({at, json.find_first_of("\"\\", at)});
  return values;
}

void Heartbeats::note(Input& input) {
  const auto* version = std::get_if<Version>(&input.change);
  const auto* node = version != nullptr ? std::get_if<Node>(&version->facts) : nullptr;
  if (node == nullptr) return;
  const std::string_view json = *input.event.data;
  const std::string uid = first_uid_in(json);
  by_uid_.erase(uid);

  LastText last{.data = input.event.data, .unread = values_of(version_opening, json)};
  if (version->deleted || last.unread.size() != 1) return;
  last.resource_version = last.unread.front();
  const auto [begin, end] = last.resource_version;
  if (json.substr(begin, end - begin) != version->resource_version) return;
  // The one in the metadata could be spelt with an escape, and this be another of the same value.
  if (json.find("\\u") != std::string_view::npos) return;
  for (const std::string_view opening : time_openings) {
    // A taint is a fact as a whole.
    if (std::ranges::any_of(node->taints,
                            [&](const Taint& taint) { return taint.json.find(opening) != std::string::npos; }))
      return;
    std::ranges::copy(values_of(opening, json), std::back_inserter(last.unread));
  }
  std::ranges::sort(last.unread, {}, &Stretch::begin);
  input.likeness = last.likeness = std::make_shared<const Version>(*version);
  by_uid_.emplace(uid, std::move(last));
}

bool Heartbeats::only_digits_moved(const LastText& last, std::string_view json) {
  const std::string_view before = *last.data;
  if (before.size() != json.size()) return false;
  std::size_t at = 0;
  for (const auto [begin, end] : last.unread) {
    if (before.substr(at, begin - at) != json.substr(at, begin - at)) return false;
    for (at = begin; at < end; ++at) {
      if (before[at] != json[at] && !(is_decimal_digit(before[at]) && is_decimal_digit(json[at]))) return false;
    }
  }
  return before.substr(at) == json.substr(at);
}

std::optional<Input> Heartbeats::recognise(std::string_view json,
                                           const std::function<std::optional<Envelope>()>& envelope) {
  const auto found = by_uid_.find(first_uid_in(json));
  if (found == by_uid_.end() || !only_digits_moved(found->second, json)) return std::nullopt;
  LastText& last = found->second;
  const Version& like = *last.likeness;
  std::optional<Envelope> around = envelope();
  if (!around || around->source != like.id.source) return std::nullopt;
  around->ns = like.id.source.substr(0, like.id.source.find('/'));
  last.data = std::make_shared<const std::string>(json);
  const auto [begin, end] = last.resource_version;
  return Input{
      .event = {std::move(*around), last.data},
      .change =
          Version{.id = like.id, .uid = like.uid, .resource_version = std::string{json.substr(begin, end - begin)}},
      .leaf_start = start_leaf(*last.data),
      .likeness = last.likeness};
}

}  // namespace poolbook
