#include "http/window_json.h"

namespace poolbook {

void write_coverage(JsonWriter& json, const WindowCoverage& coverage) {
  json.member("covered", coverage.covered).member("unrecordedSeconds", coverage.unrecorded);
}

WindowCoverage chosen_coverage(const Call& call, Window window) {
  const WindowCoverageReader reader{call.reading, window};
  if (const auto pool = call.text("pool")) return reader.of_object(object_id_of(PoolId::parse(*pool)));
  const ClusterId cluster = SourceId::from_text(call.text("cluster").value_or("")).cluster();
  if (!cluster.empty()) return reader.of_cluster(cluster);
  return reader.of_fleet([&](const ClusterId& name) { return call.wants_cluster(name); });
}

Window present_window(const Call& call) { return {.from = call.reading.head().clock}; }

}  // namespace poolbook
