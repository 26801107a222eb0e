#include "http/pool_json.h"

namespace poolbook {

void write_pool_counts(JsonWriter& json, const IndexedPool& pool) {
  json.object("replicas", [&] {
    json.member("desired", pool.facts.replicas).member("instances", pool.counts.instances);
    json.member("joined", pool.counts.joined).member("ready", pool.counts.ready);
  });
  std::map<std::string_view, Count> by_version;
  for (const auto& [version, count] : pool.counts.by_version)
    by_version[version.empty() ? "unknown" : std::string_view{version}] += count;
  json.object("version", [&] {
    json.member_or_null("desired", pool.facts.version).object("nodes", [&] {
      for (const auto& [version, count] : by_version) json.member(version, count);
    });
  });
}

}  // namespace poolbook
