#include "common/bare_names.h"

#include <fmt/core.h>

#include <set>

#include "codec/json.h"
#include "query/search.h"
#include "query/short_names.h"

namespace poolbook {
namespace {

QualifiedName only_one_called(const Client& client, const std::string& typed, std::string_view noun,
                              const std::vector<std::string>& lists) {
  QualifiedName name;
  check_flags([&] { name = parse_short_name(typed); });
  if (!name.ns.empty()) return name;
  std::set<std::string> found;
  std::set<std::string> nearest;
  for (const std::string& list : lists) {
    const JsonDocument reply{client.get(list)};
    for (const Json item : reply.root()["items"].items()) {
      if (item["name"].text() == typed) found.insert(QualifiedName{item["namespace"].string(), typed}.text());
    }
    for (const Json suggestion : reply.root()["suggestions"].items()) nearest.insert(suggestion.string());
  }
  // Like a name that is not known yet, this is worth asking again.
  if (!client.unreachable().empty()) {
    throw HttpError(404, fmt::format("fleet {} was not heard, and may have a {} '{}': give --fleet",
                                     *client.unreachable().begin(), noun, typed));
  }
  if (found.size() == 1) return QualifiedName::from_text(*found.begin());
  if (found.empty()) {
    const std::string absence = fmt::format("{} holds no {} '{}'", client.searched(), noun, typed);
    throw HttpError(404, UnknownNameError{absence, {nearest.begin(), nearest.end()}}.what());
  }
  const std::string problem = fmt::format("several namespaces have a {} {}", noun, typed);
  throw UsageError(AmbiguousNameError{problem, {found.begin(), found.end()}}.what());
}

// Whole matches come first.
std::string search_for(const std::string& name, const std::string& kind, const std::optional<std::string>& cluster) {
  return with_query("/v1/search", {{"q", name}, {"kind", kind}, {"cluster", cluster}, {"limit", "1000"}});
}

}  // namespace

QualifiedName qualified_pool(const Client& client, const std::string& name, const PoolFlags& choice) {
  return only_one_called(client, name, "pool", {search_for(name, choice.kind.value_or("Pool"), choice.cluster)});
}

// Search knows the Clusters that are gone too, and the list those clusters that have no such object.
QualifiedName qualified_cluster(const Client& client, const std::string& name) {
  return only_one_called(client, name, "cluster",
                         {search_for(name, "Cluster", std::nullopt), with_query("/v1/clusters", {{"cluster", name}})});
}

}  // namespace poolbook
