#include "codec/kube/field_selector.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/errors.h"

namespace poolbook {
namespace {

Json bracketed_part(Json parent, std::string_view name) {
  for (const Json item : parent.items()) {
    if (item["type"].text() == name) return item;
  }
  return parent[name];
}

// Returns an API server's fields, and a few more for Cluster API's kinds. Any other is refused, since a misspelt
// field would look like an empty cluster.
std::vector<std::string_view> selectable_fields(const KubeResource& resource) {
  std::vector<std::string_view> fields{"metadata.name", "metadata.namespace"};
  const auto add = [&](std::initializer_list<std::string_view> more) { fields.insert(fields.end(), more); };
  if (resource.is_core("Node")) add({"spec.providerID", "spec.unschedulable"});
  if (resource.is_core("Namespace")) add({"status.phase"});
  if (resource.is_core("Event")) {
    add({"involvedObject.apiVersion", "involvedObject.fieldPath", "involvedObject.kind", "involvedObject.name",
         "involvedObject.namespace", "involvedObject.resourceVersion", "involvedObject.uid", "reason",
         "reportingComponent", "source", "type"});
  }
  if (resource.group == "events.k8s.io") {
    add({"reason", "regarding.kind", "regarding.name", "regarding.namespace", "regarding.uid", "reportingController",
         "type"});
  }
  if (resource.is_of_cluster_api()) add({"spec.clusterName", "spec.providerID", "status.nodeRef.name", "status.phase"});
  return fields;
}

std::string selected_value(Json object, const std::string& field) {
  if (field == "spec.unschedulable") return field_at(object, field).is_true() ? "true" : "false";
  if (field == "source") return object["source"]["component"].or_else(object["reportingComponent"]).string();
  return field_text(field_at(object, field));
}

// Cuts at commas. A backslash takes the next character as it is.
std::vector<std::string> selector_terms(std::string_view text) {
  std::vector<std::string> terms(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',') {
      terms.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    terms.back() += text[i];
  }
  std::erase(terms, "");
  return terms;
}

}  // namespace

Json field_at(Json object, std::string_view path) {
  while (!path.empty()) {
    const bool is_bracketed = path.front() == '[';
    if (is_bracketed || path.front() == '.') path.remove_prefix(1);
    const std::string_view step = path.substr(0, path.find_first_of(is_bracketed ? "]" : ".["));
    object = is_bracketed ? bracketed_part(object, step) : object[step];
    path.remove_prefix(std::min(path.size(), step.size() + (is_bracketed ? 1 : 0)));
  }
  return object;
}

std::string field_text(Json value) { return !value || value.is_string() ? value.string() : value.dump(); }

FieldSelector::FieldSelector(std::string_view text, const KubeResource& resource) {
  const std::vector<std::string_view> fields = selectable_fields(resource);
  for (const std::string& term : selector_terms(text)) {
    const std::size_t equals = term.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(fmt::format("'{}' is not a field selector: expected FIELD=VALUE or FIELD!=VALUE", term));
    const bool is_negated = term[equals - 1] == '!';
    const bool is_doubled = !is_negated && term[equals + 1] == '=';
    const std::string field = term.substr(0, is_negated ? equals - 1 : equals);
    if (std::ranges::find(fields, field) == fields.end()) {
      throw InputError(fmt::format("field label not supported: {}; {} are selected by {}", field, resource.plural(),
                                   fmt::join(fields, ", ")));
    }
    terms_.push_back({field, term.substr(equals + (is_doubled ? 2 : 1)), is_negated});
  }
}

bool FieldSelector::matches(Json object) const {
  return std::ranges::all_of(
      terms_, [&](const Term& term) { return (selected_value(object, term.field) == term.value) != term.is_negated; });
}

}  // namespace poolbook
