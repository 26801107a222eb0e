#include "model/identity.h"

namespace poolbook {
namespace {

template <class Id>
Id id_from(const QualifiedName& name) {
  return {.ns = name.ns, .name = name.name};
}

}  // namespace

ClusterId ClusterId::parse(std::string_view text) { return id_from<ClusterId>(QualifiedName::parse(text)); }
ClusterId ClusterId::from_text(std::string_view text) { return id_from<ClusterId>(QualifiedName::from_text(text)); }

PoolId PoolId::parse(std::string_view text) { return id_from<PoolId>(QualifiedName::parse(text)); }
PoolId PoolId::from_text(std::string_view text) { return id_from<PoolId>(QualifiedName::from_text(text)); }

MemberId MemberId::from_text(std::string_view text) {
  MemberId member;
  member.text_ = text;
  return member;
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
ObjectId object_id_of(const PoolId& pool) { return cluster_api_id(pool.kind, {pool.ns, pool.name}); }

}  // namespace poolbook
