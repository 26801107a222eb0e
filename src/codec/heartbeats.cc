#include "codec/heartbeats.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "codec/inputs.h"
#include "codec/json.h"
#include "codec/line.h"

namespace poolbook {
namespace {

// In valid JSON without whitespace, these can only end a key and open its value.
constexpr std::string_view version_opening = R"("resourceVersion":")";
constexpr std::array<std::string_view, 2> time_openings{R"("lastHeartbeatTime":")", R"("time":")"};

// string_view::find stops at every quotation mark.
std::size_t end_of_first(std::string_view part, std::string_view text, std::size_t from = 0) {
  const auto* found =
      static_cast<const char*>(::memmem(text.data() + from, text.size() - from, part.data(), part.size()));
  return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data()) + part.size();
}

std::size_t hash_of_uid_in(std::string_view json) { return std::hash<std::string_view>{}(first_uid_in(json)); }

// Estimates the memory that a text and its facts take.
std::size_t held_bytes(const Data& data) { return data->size() + 2048; }

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

// Go escapes `<`, `>` and `&`, which lie below the letters.
bool has_escaped_letter(std::string_view json) {
  constexpr std::string_view escape = "\\u00";
  for (std::size_t at = end_of_first(escape, json); at < json.size(); at = end_of_first(escape, json, at)) {
    if (json[at] >= '4' && json[at] <= '7') return true;
  }
  return false;
}

// Labels and taints are the facts whose keys are the user's, so they can have any name.
bool has_fact_after(std::string_view opening, const Node& node) {
  const auto is_in_label = [&](const auto& label) { return ('"' + label.first + R"(":")").ends_with(opening); };
  const auto is_in_taint = [&](const Taint& taint) { return taint.json.find(opening) != std::string::npos; };
  return std::ranges::any_of(node.labels, is_in_label) || std::ranges::any_of(node.taints, is_in_taint);
}

}  // namespace

std::string_view first_uid_in(std::string_view json) {
  const std::size_t quote = json.find('"', end_of_first(R"("uid")", json));
  if (quote == std::string_view::npos) return {};
  json.remove_prefix(quote + 1);
  return json.substr(0, json.find('"'));
}

// Finds the value after each `opening`. A value is cut at its first escape, in which a digit means something else.
std::vector<Heartbeats::ByteRange> Heartbeats::values_of(std::string_view opening, std::string_view json) {
  std::vector<ByteRange> values;
  for (std::size_t at = end_of_first(opening, json); at != std::string_view::npos; at = end_of_first(opening, json, at))
    values.push_back({at, json.find_first_of("\"\\", at)});
  return values;
}

std::optional<Heartbeats::LastText> Heartbeats::last_text_of(const Version& version, const Data& data) {
  const std::string_view json = *data;
  LastText last{.data = data, .unread = values_of(version_opening, json)};
  const auto& node = std::get<Node>(version.facts);
  // Each version of a Node that is being deleted is indexed as such.
  if (version.deleted || node.meta.deleting_since || last.unread.size() != 1) return std::nullopt;
  last.resource_version = last.unread.front();
  const auto [begin, end] = last.resource_version;
  if (json.substr(begin, end - begin) != version.resource_version) return std::nullopt;
  // The one in the metadata could be spelt with an escape, and this be another of the same value.
  if (has_escaped_letter(json)) return std::nullopt;
  for (const std::string_view opening : time_openings) {
    if (has_fact_after(opening, node)) return std::nullopt;
    std::ranges::copy(values_of(opening, json), std::back_inserter(last.unread));
  }
  std::ranges::sort(last.unread, {}, &ByteRange::begin);
  last.likeness = std::make_shared<const Version>(version);
  return last;
}

void Heartbeats::note(Input& input) {
  const auto* version = std::get_if<Version>(&input.change);
  if (version == nullptr || !std::holds_alternative<Node>(version->facts)) return;
  const std::size_t uid = hash_of_uid_in(*input.event.data);
  std::optional<LastText> last = last_text_of(*version, input.event.data);
  const std::scoped_lock lock{mutex_};
  forget(uid);
  if (!last) return;
  input.likeness = last->likeness;
  bytes_ += held_bytes(last->data);
  by_uid_.emplace(uid, std::move(*last));
  while (bytes_ > max_bytes_) forget(by_uid_.begin()->first);
}

void Heartbeats::clear() {
  const std::scoped_lock lock{mutex_};
  by_uid_.clear();
  bytes_ = 0;
}

void Heartbeats::forget(std::size_t uid) {
  if (const auto last = by_uid_.extract(uid)) bytes_ -= held_bytes(last.mapped().data);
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

std::optional<Input> Heartbeats::recognise(const Envelope& envelope, std::string_view json, Arrival arrival) {
  const std::size_t uid = hash_of_uid_in(json);
  std::unique_lock lock{mutex_};
  const auto found = by_uid_.find(uid);
  if (found == by_uid_.end() || found->second.likeness->id.source != envelope.source) return std::nullopt;
  LastText& last = found->second;
  const bool may_have_whitespace = json.size() > last.data->size();
  std::string trimmed = may_have_whitespace ? minified(json) : "";
  if (!only_digits_moved(last, may_have_whitespace ? trimmed : json)) return std::nullopt;
  // The old text would do as well, but the writer holds only the new one.
  const Data data = last.data =
      std::make_shared<const std::string>(may_have_whitespace ? std::move(trimmed) : std::string{json});
  const auto [begin, end] = last.resource_version;
  std::shared_ptr<const Version> likeness = last.likeness;
  lock.unlock();

  if (may_have_whitespace) (void)JsonDocument{json};  // Or else `1 0` would pass for `10`.
  Input input{
      .event = {envelope, data},
      .arrival = arrival,
      .change = Version{.id = likeness->id, .uid = likeness->uid, .resource_version = data->substr(begin, end - begin)},
      .leaf_start = start_leaf(*data),
      .likeness = std::move(likeness)};
  input.event.envelope.ns = ClusterId::from_text(envelope.source).ns;
  input.event.envelope.erased.reset();
  return input;
}

std::optional<Input> Heartbeats::make_input(Envelope envelope, std::string_view json, Arrival arrival) {
  std::optional<Input> input;
  if (envelope.type == EventType::object_modified) input = recognise(envelope, json, arrival);
  if (input) return input;
  input = poolbook::make_input(std::move(envelope), json, arrival);
  if (input) note(*input);
  return input;
}

std::optional<Input> make_input(Envelope envelope, std::string_view json, Arrival arrival, Heartbeats* heartbeats) {
  if (heartbeats == nullptr) return make_input(std::move(envelope), json, arrival);
  return heartbeats->make_input(std::move(envelope), json, arrival);
}

}  // namespace poolbook
