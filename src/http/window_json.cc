#include "http/window_json.h"

namespace poolbook {

void write_coverage(JsonWriter& json, const WindowCoverage& coverage) {
  json.member("covered", coverage.covered).member("unrecordedSeconds", coverage.unrecorded);
}

WindowCoverage chosen_coverage(const Call& call, Window window) {
  const WindowCoverageReader reader{call.reading, window};
  if (const auto pool = call.text("pool")) return reader.of_object("MachinePool", QualifiedName::parse(*pool));
  const std::string cluster = call.text("cluster").value_or("");
  if (cluster.find('/') != std::string::npos) return reader.of_cluster(cluster);
  return reader.of_fleet([&](const QualifiedName& name) { return call.wants_cluster(name.ns, name.name); });
}

Window present_window(const Call& call) { return {.from = call.reading.head().clock}; }

}  // namespace poolbook
