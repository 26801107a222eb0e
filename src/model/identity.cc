#include "model/identity.h"

namespace poolbook {

ClusterId ClusterId::parse(std::string_view text) { return from_text(QualifiedName::parse(text).text()); }

ClusterId ClusterId::from_text(std::string_view text) {
  QualifiedName name = QualifiedName::from_text(text);
  return {std::move(name.ns), std::move(name.name)};
}

bool is_pool_kind(std::string_view kind) {
  return kind == machine_pool_kind || kind == deployment_kind || kind == machine_set_kind ||
         is_workload_pool_kind(kind) || is_control_plane_kind(kind);
}

PoolKey::PoolKey(std::string_view kind, std::string_view name) {
  if (name.empty()) return;
  if (kind != machine_pool_kind || name.find(':') != name.npos) text_.append(kind) += ':';
  text_ += name;
}

PoolKey PoolKey::from_text(std::string_view text) {
  PoolKey key;
  key.text_ = text;
  return key;
}

std::string_view PoolKey::kind() const {
  const std::size_t colon = text_.find(':');
  return colon == std::string::npos ? machine_pool_kind : std::string_view{text_}.substr(0, colon);
}

PoolId PoolId::of(const ClusterId& cluster, const PoolKey& key) {
  if (key.empty()) return {};
  return {cluster.ns, key.name(), std::string{key.kind()}, is_workload_pool_kind(key.kind()) ? cluster.name : ""};
}

PoolId PoolId::from_stored_text(std::string_view text) {
  const auto [ns, rest] = QualifiedName::from_text(text);
  // The name of such a pool is a label's value, which holds no `@`.
  const std::size_t at = is_workload_pool_kind(PoolKey::from_text(rest).kind()) ? rest.find('@') : std::string::npos;
  return of({ns, at == std::string::npos ? "" : rest.substr(at + 1)}, PoolKey::from_text(rest.substr(0, at)));
}

std::string PoolId::stored_text() const {
  return empty() ? "" : ns + '/' + key().text() + (cluster.empty() ? "" : '@' + cluster);
}

SourceId SourceId::from_text(std::string_view text) {
  SourceId source;
  source.text_ = text;
  return source;
}

ClusterId SourceId::cluster() const {
  return text_.find('/') == std::string::npos ? ClusterId{} : ClusterId::from_text(text_);
}

ObjectId cluster_api_id(std::string_view kind, const QualifiedName& name) {
  return {.source = std::string{management_source},
          .group = "cluster.x-k8s.io",
          .kind = std::string{kind},
          .ns = name.ns,
          .name = name.name};
}

ObjectId object_id_of(const ClusterId& cluster) { return cluster_api_id("Cluster", {cluster.ns, cluster.name}); }
ObjectId object_id_of(const PoolId& pool) {
  if (is_workload_pool_kind(pool.kind))
    return {ClusterId{pool.ns, pool.cluster}.text(), std::string{karpenter_group}, pool.kind, "", pool.name};
  ObjectId id = cluster_api_id(pool.kind, {pool.ns, pool.name});
  if (is_control_plane_kind(pool.kind)) id.group = control_plane_group;
  return id;
}

}  // namespace poolbook
