#include "http/pool_json.h"

namespace poolbook {

void write_pool_counts(JsonWriter& json, const Pool& pool, const PoolNodes& nodes) {
  json.object("replicas", [&] {
    json.member("desired", pool.replicas).member("instances", nodes.instances);
    json.member("joined", nodes.joined()).member("ready", nodes.ready);
  });
  json.object("version", [&] {
    json.member_or_null("desired", pool.version).object("nodes", [&] {
      for (const auto& [version, count] : nodes.count_by_version()) json.member(version, count);
    });
  });
}

}  // namespace poolbook
