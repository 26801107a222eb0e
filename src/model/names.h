#pragma once

#include <string>
#include <string_view>

namespace poolbook {

// The source of all that is read from the management cluster. A workload cluster's is its `namespace/name`.
inline constexpr std::string_view management_source = "management";

// The name of a namespaced object, written `namespace/name`.
struct QualifiedName {
  std::string ns;
  std::string name;

  // Throws InputError unless `text` has exactly that form.
  [[nodiscard]] static QualifiedName parse(std::string_view text);
  // For a name from the store, which never throws. An object may call its cluster or its pool anything at all.
  [[nodiscard]] static QualifiedName split(std::string_view text);
  [[nodiscard]] std::string text() const { return ns + '/' + name; }
  friend auto operator<=>(const QualifiedName&, const QualifiedName&) = default;
};

// Says which object is meant, over all of its versions and every life under one name.
struct ObjectId {
  std::string source;
  std::string group;  // Empty for the core group.
  std::string kind;
  std::string ns;
  std::string name;
  friend auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

// A Deployment or a ReplicationController of a workload cluster.
[[nodiscard]] bool is_canary(const ObjectId& id);

// A cloud's source is `aws:<account>:<region>`. An empty account or region stands for any.
[[nodiscard]] std::string aws_source(std::string_view account, std::string_view region);
[[nodiscard]] bool is_cloud_source(std::string_view source);

// Whether all that `source` tells of is also within `wider`.
[[nodiscard]] bool source_includes(std::string_view wider, std::string_view source);

// Makes text from a cluster safe to print: control characters, which could drive a terminal, become escapes.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace poolbook
