#include "store/state_texts.h"

#include "store/entries.h"
#include "store/mirror.h"

namespace poolbook {
namespace {

// Walks any struct of the model that the store can mirror.
struct TextReplacer {
  std::function<std::optional<std::string>(std::string_view)> replacement;
  bool has_replaced = false;

  void operator()(std::string& text) {
    if (std::optional<std::string> replaced = replacement(text)) {
      text = std::move(*replaced);
      has_replaced = true;
    }
  }

  void operator()(Labels& labels) {
    std::vector<std::pair<std::string, std::string>> pairs{labels.begin(), labels.end()};
    (*this)(pairs);
    labels = {pairs.begin(), pairs.end()};
  }

  template <class T>
  void operator()(T& value) {
    if constexpr (mirror::Scalar<T> || std::is_empty_v<T>) {
      return;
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

TextReplacer replacer_for(const TextReplacement& replacement) {
  return {[&replacement](std::string_view text) { return replacement.in_text(text); }};
}

}  // namespace

std::vector<std::string> texts_of(Facts facts) {
  std::vector<std::string> texts;
  const auto note = [&](std::string_view text) {
    texts.emplace_back(text);
    return std::nullopt;
  };
  std::visit(TextReplacer{note}, facts);
  return texts;
}

Facts with_texts_replaced(Facts facts, const TextReplacement& replacement) {
  std::visit(replacer_for(replacement), facts);
  return facts;
}

std::string scope_with_texts_replaced(const std::string& bytes, const TextReplacement& replacement) {
  TextReplacer replace = replacer_for(replacement);
  Scope replaced;
  decode_scope(bytes, [](std::size_t /*table*/, std::string_view /*key*/) {
    return true;
  }).for_each([&](std::string key, auto entry) {
    replace(key);
    replace(entry);
    replaced.put(key, std::move(entry));
  });
  return replace.has_replaced ? encode_scope(replaced) : bytes;
}

}  // namespace poolbook
