#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "http/routes.h"
#include "model/errors.h"
#include "projections/operations/readiness.h"
#include "projections/versions.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds default_wait{60};
constexpr std::chrono::hours longest_wait{1};
// Also the least time between two looks, since a busy log moves all the time.
constexpr std::chrono::milliseconds wait_check{100};

// What is still missing. Throws NotFoundError while the object is not there.
using Look = std::vector<std::string> (*)(FleetAt& fleet, const QualifiedName& name, const Expectation& expected);

std::vector<std::string> look_at_pool(FleetAt& fleet, const QualifiedName& name, const Expectation& expected) {
  const ClusterView view = fleet.cluster(fleet.cluster_of("MachinePool", name));
  const auto* pool = view.scope.find<Pool>(name.name);
  if (pool == nullptr) throw fleet.not_found("MachinePool", name);
  return missing_in_pool(*pool, expected, view);
}

std::vector<std::string> look_at_cluster(FleetAt& fleet, const QualifiedName& name, const Expectation& expected) {
  if (!fleet.find_cluster(name.text())) throw fleet.not_found("Cluster", name);
  return missing_in_cluster(expected, fleet.cluster(name.text()));
}

Duration timeout_of(const Call& call) {
  const std::optional<std::string> text = call.text("timeout");
  const std::optional<Duration> timeout = text ? parse_duration(*text) : default_wait;
  if (!timeout || *timeout < Duration{} || *timeout > longest_wait) {
    throw InputError(fmt::format("'timeout' must be a duration from 0s to {}, not '{}'", format_duration(longest_wait),
                                 text.value_or("")));
  }
  return *timeout;
}

std::string expected_version_of(const Call& call) {
  std::optional<std::string> version = call.text("version");
  if (!version) return "";
  // An unset variable in a pipeline would otherwise pass at once.
  if (version->empty()) throw InputError("'version' is empty");
  std::ranges::replace(*version, ' ', '+');  // A plus sign that is not escaped arrives as a space.
  if (!is_version(*version))
    throw InputError(fmt::format("'version' must be such as v1.34.1 or 1.34, not '{}'", *version));
  return *version;
}

// Returns once there is more to look at, or the time is up.
void await_more(const Call& call, Sequence seen, std::chrono::steady_clock::time_point deadline) {
  const Store& store = call.service.store;
  std::this_thread::sleep_until(std::min(deadline, std::chrono::steady_clock::now() + wait_check));
  while (std::chrono::steady_clock::now() < deadline && store.read().head().seq == seen) {
    if (call.request.is_abandoned()) break;
    store.wait_for_more(seen, wait_check);
  }
  if (call.request.is_abandoned()) throw HttpError(503, "the server is stopping");
}

Response wait_for(const Call& call, Look look, std::string_view size_parameter) {
  const Expectation expected{.replicas = call.number(size_parameter), .version = expected_version_of(call)};
  const auto deadline = std::chrono::steady_clock::now() + timeout_of(call);
  for (Head head;; await_more(call, head.seq, deadline)) {
    const bool is_last_look = std::chrono::steady_clock::now() >= deadline;
    const StoreReading reading = call.service.store.read();
    head = reading.head();
    FleetAt fleet{reading, {head.seq, head.clock}};
    std::vector<std::string> missing;
    try {
      missing = look(fleet, call.name(), expected);
    } catch (const NotFoundError&) {
      if (is_last_look) throw;
      continue;  // It may have been applied a moment ago.
    }
    const auto write_outcome = [&](JsonWriter& json) {
      json.member("reached", missing.empty())
          .member("missing", missing)
          .member("at", head.clock)
          .member("seq", head.seq);
    };
    if (missing.empty()) return json_reply(write_outcome);
    if (is_last_look) {
      return problem(412, fmt::format("{} is not there yet: {}", call.name().text(), fmt::join(missing, "; ")),
                     write_outcome);
    }
  }
}

Response wait_for_pool(const Call& call) { return wait_for(call, look_at_pool, "replicas"); }
Response wait_for_cluster(const Call& call) { return wait_for(call, look_at_cluster, "controlPlane"); }

}  // namespace

Handlers wait_routes() { return {{"waitForPool", wait_for_pool}, {"waitForCluster", wait_for_cluster}}; }

}  // namespace poolbook
