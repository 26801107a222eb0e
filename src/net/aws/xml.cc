#include "net/aws/xml.h"

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

namespace poolbook::aws {
namespace {

Xml element_of(const std::string& name, const boost::property_tree::ptree& tree) {
  Xml element{.name = name, .text = tree.data()};
  for (const auto& [child_name, child] : tree) {
    if (child_name != "<xmlattr>") element.children.push_back(element_of(child_name, child));
  }
  return element;
}

}  // namespace

const Xml& Xml::operator[](std::string_view child) const {
  static const Xml absent;
  const auto found = std::ranges::find(children, child, &Xml::name);
  return found == children.end() ? absent : *found;
}

Xml parse_xml(const std::string& text) try {
  std::istringstream stream{text};
  boost::property_tree::ptree tree;
  boost::property_tree::read_xml(stream, tree, boost::property_tree::xml_parser::no_comments);
  return tree.empty() ? Xml{} : element_of(tree.front().first, tree.front().second);
} catch (const boost::property_tree::xml_parser_error&) {
  return {};
}

}  // namespace poolbook::aws
