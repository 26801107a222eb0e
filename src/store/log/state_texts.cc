#include "store/log/state_texts.h"

#include "store/entries.h"
#include "store/mirror.h"

namespace poolbook {
namespace {

// Walks any struct of the model that the store can mirror.
struct TextReplacer {
  const TextReplacement& replacement;
  bool has_replaced = false;

  void replace(std::string& text, std::optional<std::string> replaced) {
    if (!replaced) return;
    text = std::move(*replaced);
    has_replaced = true;
  }

  void operator()(std::string& text) { replace(text, replacement.in_text(text)); }

  void operator()(Labels& labels) {
    std::vector<std::pair<std::string, std::string>> pairs{labels.begin(), labels.end()};
    for (auto& [key, value] : pairs) replace(value, replacement.of_label(key, value));
    (*this)(pairs);
    labels = {pairs.begin(), pairs.end()};
  }

  void operator()(Requirement& requirement) {
    for (std::string& value : requirement.values) replace(value, replacement.of_label(requirement.key, value));
    (*this)(requirement.key);
    (*this)(requirement.values);
  }

  template <class T>
  void operator()(T& value) {
    if constexpr (mirror::Scalar<T> || std::is_empty_v<T>) {
      return;
    } else if constexpr (mirror::Identifier<T>) {
      std::string text = mirror::stored_text_of(value);
      (*this)(text);
      mirror::read_stored_text(text, value);
    } else if constexpr (mirror::is_optional<T>) {
      if (value) (*this)(*value);
    } else if constexpr (mirror::Collection<T>) {
      for (auto& item : value) (*this)(item);
    } else if constexpr (std::is_aggregate_v<T>) {
      boost::pfr::for_each_field(value, [this](auto& member) { (*this)(member); });
    } else {
      std::apply([this](auto&... members) { ((*this)(members), ...); }, value);
    }
  }
};

}  // namespace

Facts with_texts_replaced(Facts facts, const TextReplacement& replacement) {
  std::visit(TextReplacer{replacement}, facts);
  return facts;
}

std::string scope_with_texts_replaced(const std::string& bytes, const TextReplacement& replacement) {
  TextReplacer replace{replacement};
  Scope replaced;
  decode_scope(bytes).for_each([&](std::string key, auto entry) {
    replace(key);
    replace(entry);
    replaced.put(key, std::move(entry));
  });
  return replace.has_replaced ? encode_scope(replaced) : bytes;
}

}  // namespace poolbook
