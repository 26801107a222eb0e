#include "ingest/files/yaml_reader.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>
#include <utility>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "ingest/files/faults.h"
#include "ingest/files/yaml_scalar.h"

namespace poolbook {
namespace {

constexpr std::string_view merge_key = R"("<<")";

using Members = std::map<std::string, std::string>;  // Sorted by key, as kubectl's JSON is.

// Gives `members` what they lack from the value of a `<<` key: a mapping, or a sequence of them.
void merge_into(Members& members, std::string_view json) {
  for (const std::string_view mapping : json.starts_with('[') ? raw_items(json) : std::vector{json}) {
    if (!mapping.starts_with('{')) throw InputError("not valid YAML: '<<' merges something that is not a mapping");
    for (const auto& [key, value] : raw_members(mapping)) members.try_emplace(to_json(key), value);
  }
}

// `nodes` are keys and values in turn, as JSON.
std::string mapping_json(std::vector<std::string>& nodes) {
  Members members;
  for (std::size_t i = 0; i + 1 < nodes.size(); i += 2) {
    const std::string& key = nodes[i];
    if (key.starts_with('{') || key.starts_with('[')) {
      throw InputError("a YAML key is a mapping or a sequence; render a template before importing it");
    }
    if (key == merge_key) {
      merge_into(members, nodes[i + 1]);
    } else {
      members.insert_or_assign(key.starts_with('"') ? key : to_json(key), std::move(nodes[i + 1]));
    }
  }
  std::string json = "{";
  for (const auto& [key, value] : members) json.append(json.size() > 1 ? "," : "").append(key + ':').append(value);
  return std::move(json += '}');
}

std::string sequence_json(const std::vector<std::string>& nodes) {
  JsonWriter json;
  json.array([&] {
    for (const std::string& node : nodes) json.value(RawJson{node});
  });
  return json.take();
}

std::string scalar_json(const std::string& tag, const std::string& text) {
  const bool typed = tag == "?" || tag.ends_with(":int") || tag.ends_with(":float") || tag.ends_with(":bool");
  std::optional<std::string> json = typed ? typed_yaml_scalar(text) : std::nullopt;
  return json ? std::move(*json) : to_json(text);
}

// Turns the parser's events into JSON. A tree of YAML::Node would hide what aliases cost until it is walked.
class JsonBuilder final : public YAML::EventHandler {
 public:
  [[nodiscard]] std::string take() { return std::move(root_); }
  // Where the root of the last document starts.
  [[nodiscard]] const YAML::Mark& start() const { return start_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchored_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    begin(mark);
    add("null", anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    begin(mark);
    add(scalar_json(tag, value), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw YAML::ParserException(mark, "an alias stands inside its own anchor");
    add(repeat(found->second), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnSequenceEnd() override { close(sequence_json(open_.back().nodes)); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor);
  }
  void OnMapEnd() override { close(mapping_json(open_.back().nodes)); }

 private:
  struct Collection {
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::vector<std::string> nodes;
  };

  void begin(const YAML::Mark& mark) {
    if (open_.empty()) start_ = mark;
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    begin(mark);
    if (open_.size() == max_nesting_depth) {
      throw LimitError(fmt::format("the YAML is nested more than {} deep", max_nesting_depth));
    }
    open_.push_back({.anchor = anchor});
  }

  void close(std::string json) {
    const YAML::anchor_t anchor = open_.back().anchor;
    open_.pop_back();
    add(std::move(json), anchor);
  }

  void add(std::string json, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = repeat(json);
    (open_.empty() ? root_ : open_.back().nodes.emplace_back()) = std::move(json);
  }

  std::string repeat(const std::string& json) {
    repeated_bytes_ += json.size();
    if (repeated_bytes_ > max_alias_bytes) {
      throw LimitError(fmt::format("the YAML's aliases expand past the limit of {} MiB", max_alias_bytes / mebibyte));
    }
    return json;
  }

  std::vector<Collection> open_;
  std::map<YAML::anchor_t, std::string> anchored_;
  std::size_t repeated_bytes_ = 0;
  std::string root_;
  YAML::Mark start_;
};

std::string whole_text(ByteWindow input) {
  while (input.extend()) {
    if (input.bytes().size() > max_document_bytes) {
      throw LimitError(
          fmt::format("it is not JSON, and is over the limit of {} MiB for YAML", max_document_bytes / mebibyte));
    }
  }
  return std::string{input.bytes()};
}

class YamlReader final : public DocumentReader {
 public:
  explicit YamlReader(ByteWindow input) : text_(whole_text(std::move(input))), parser_(text_) {}

  std::optional<Document> next() override try {
    while (parser_.HandleNextDocument(builder_)) {
      // At a stray comma, yaml-cpp gives empty documents for ever.
      if (builder_.start().pos == std::exchange(last_start_, builder_.start().pos)) {
        throw YAML::ParserException(builder_.start(), "unexpected character");
      }
      json_ = builder_.take();
      if (json_ == "null") continue;
      if (json_.starts_with('[')) json_ = fmt::format(R"({{"kind":"List","items":{}}})", json_);
      if (json_.starts_with('{')) return Document{json_};
      throw UnknownFormatError("it is neither JSON nor a YAML object; with kubectl, use -o json or -o yaml");
    }
    return std::nullopt;
  } catch (const YAML::Exception& fault) {
    if (!fault.mark.is_null()) fault_line_ = fault.mark.line;
    throw InputError(fmt::format("not valid YAML: {}", fault.msg));
  }

  [[nodiscard]] std::size_t line() const override {
    return static_cast<std::size_t>(fault_line_.value_or(builder_.start().line)) + 1;
  }

 private:
  std::istringstream text_;
  YAML::Parser parser_;
  JsonBuilder builder_;
  std::string json_;
  int last_start_ = -1;
  std::optional<int> fault_line_;
};

}  // namespace

std::unique_ptr<DocumentReader> read_yaml(ByteWindow input) { return std::make_unique<YamlReader>(std::move(input)); }

}  // namespace poolbook
