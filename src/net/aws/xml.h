#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poolbook::aws {

// An element of the XML that AWS answers with, which has no use for attributes.
struct Xml {
  std::string name;
  std::string text;
  std::vector<Xml> children;

  // Returns the first child of that name, or an element with no name.
  [[nodiscard]] const Xml& operator[](std::string_view child) const;
  explicit operator bool() const { return !name.empty(); }
};

// Returns the root element, or one with no name if `text` is not XML.
[[nodiscard]] Xml parse_xml(const std::string& text);

}  // namespace poolbook::aws
