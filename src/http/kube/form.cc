#include "http/kube/form.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace poolbook {
namespace {

// Goes by the first type in `Accept` that can be served.
bool accepts_table_first(const std::string& accept) {
  if (accept.empty()) return false;
  std::vector<std::string> types;
  boost::split(types, boost::erase_all_copy(accept, " "), boost::is_any_of(","));
  for (const std::string& type : types) {
    std::vector<std::string> parts;
    boost::split(parts, type, boost::is_any_of(";"));
    const auto has = [&](std::string_view part) { return std::ranges::find(parts, part) != parts.end(); };
    if (!has("application/json") && !has("application/*") && !has("*/*")) continue;
    if (has("as=Table") && has("v=v1")) return true;
    if (type.find(";as=") == std::string::npos) return false;
  }
  throw HttpError(406, "objects are served as application/json, whole or as a Table of meta.k8s.io/v1");
}

void write_column_definition(JsonWriter& json, const KubeColumn& column) {
  json.member("name", column.name).member("type", column.type).member("format", column.name == "Name" ? "name" : "");
  json.member("description", "").member("priority", column.is_wide ? 1 : 0);
}

}  // namespace

KubeForm::KubeForm(const Call& call, const KubeResource& resource, std::string_view asked_version,
                   std::string_view recorded_version, Timestamp now)
    : row_object_(call.one_of("includeObject", {"None", "Metadata", "Object"}).value_or("Metadata")), now_(now) {
  JsonWriter json;
  if (accepts_table_first(call.request.header("accept"))) {
    columns_ = columns_of(resource, recorded_version);
    json.member("kind", "Table").member("apiVersion", "meta.k8s.io/v1");
    json.objects("columnDefinitions", columns_, write_column_definition);
  } else {
    json.member("kind", resource.kind + "List").member("apiVersion", resource.api_version(asked_version));
  }
  list_start_ = fmt::format(R"({{{},"{}":[)", json.take(), is_table() ? "rows" : "items");
}

std::string KubeForm::item(const std::string& recorded, Json object) const {
  if (!is_table()) return recorded;
  return json_object([&](JsonWriter& json) {
    json.array("cells", [&] {
      for (const KubeColumn& column : columns_) json.value(RawJson{column.cell(object, now_)});
    });
    if (row_object_ == "Object") json.member("object", RawJson{recorded});
    if (row_object_ != "Metadata") return;
    json.object("object", [&] {
      json.member("kind", "PartialObjectMetadata").member("apiVersion", "meta.k8s.io/v1");
      json.member("metadata", RawJson{object["metadata"].dump()});
    });
  });
}

std::string KubeForm::list_end(std::string_view next) {
  const std::string metadata = json_object([&](JsonWriter& json) {
    if (!next.empty()) json.member("continue", next);
  });
  return fmt::format("],\"metadata\":{}}}\n", metadata);
}

}  // namespace poolbook
