#include "histories.h"

#include <fmt/ranges.h>

#include <map>
#include <random>

#include "codec/inputs.h"

namespace poolbook {
namespace {

using namespace std::chrono_literals;

class Historian {
 public:
  explicit Historian(std::uint32_t seed) : random_(seed) {}

  TimedLine next() {
    now_ += pick<Duration>({0s, 0s, 1s, 7s, 20s, 90s, 400s});
    cluster_ = pick<std::string>({"east", "east", "east", "west"});
    const std::size_t kind = below(20);
    if (kind < 8) return node();
    if (kind < 12) return machine();
    if (kind < 16) return pool();
    if (kind < 18) return check();
    return kind == 18 ? cluster() : coverage();
  }

 private:
  TimedLine node() {
    const std::size_t number = below(4);
    const std::string labels =
        fmt::format(R"("labels":{{"topology.kubernetes.io/zone":"z{}","node-role.kubernetes.io/{}":""}})", number,
                    number < 2 ? "master" : "worker");
    return object(
        "v1", "Node", fmt::format("node-{}", number), R"("annotations":{)" + owner() + "}," + labels,
        fmt::format(
            R"("spec":{{"providerID":"aws:///z/i-{}"}},"status":{{"nodeInfo":{{"kubeletVersion":"{}"}},"conditions":[{}]}})",
            number, version(), condition("Ready", pick<std::string>({"True", "True", "False"}))));
  }

  TimedLine machine() {
    const std::size_t number = below(4);
    const std::string node = below(4) == 0 ? "" : fmt::format(R"("nodeRef":{{"name":"node-{}"}},)", number);
    return object(
        "cluster.x-k8s.io/v1beta2", "Machine", fmt::format("{}-machine-{}", cluster_, number),
        R"("labels":{"role":"worker"})",
        fmt::format(R"("spec":{{"clusterName":"{}","providerID":"aws:///z/i-{}"}},"status":{{{}"conditions":[{}]}})",
                    cluster_, number, node,
                    condition("HealthCheckSucceeded", pick<std::string>({"True", "True", "False"}))));
  }

  TimedLine pool() {
    return object(
        "cluster.x-k8s.io/v1beta2", "MachinePool", cluster_ + pick<std::string>({"-web", "-batch"}), paused(),
        fmt::format(
            R"("spec":{{"clusterName":"{}","replicas":{},"providerIDList":[{}],"template":{{"spec":{{"version":"{}"}}}}}},"status":{{"nodeRefs":[{}]}})",
            cluster_, below(4), some_of(R"("aws:///z/i-{}")"), version(), some_of(R"({{"name":"node-{}"}})")));
  }

  TimedLine check() {
    return object(
        "cluster.x-k8s.io/v1beta1", "MachineHealthCheck", cluster_ + pick<std::string>({"-a", "-b"}), paused(),
        fmt::format(
            R"("spec":{{"clusterName":"{}","selector":{{"matchLabels":{{"role":"worker"}}}},"maxUnhealthy":"{}","nodeStartupTimeout":"45s",)"
            R"("unhealthyConditions":[{{"type":"Ready","status":"False","timeout":"{}"}}]}})",
            cluster_, pick<std::string>({"50%", "100%"}), pick<std::string>({"0s", "15s", "1m"})));
  }

  TimedLine cluster() {
    return object("cluster.x-k8s.io/v1beta2", "Cluster", cluster_, paused(),
                  fmt::format(R"("status":{{"conditions":[{},{}]}})", condition("InfrastructureReady", "True"),
                              condition("ControlPlaneInitialized", "True")));
  }

  TimedLine coverage() {
    // It has its moment to itself. Within one, a loss that is sent again cannot be told from a second loss.
    now_ += 2s;
    return {now_ - 1s, EventType::coverage_lost, pick<std::string>({"management", "team/" + cluster_}),
            R"({"via":"watch","reason":"test"})"};
  }

  TimedLine object(std::string_view api_version, const std::string& kind, const std::string& name,
                   const std::string& metadata, const std::string& rest) {
    const bool deleted = below(8) == 0;
    int& life = lives_[cluster_ + kind + name];
    TimedLine line{
        now_, deleted ? EventType::object_deleted : EventType::object_modified,
        kind == "Node" ? "team/" + cluster_ : "management",
        fmt::format(
            R"({{"apiVersion":"{}","kind":"{}","metadata":{{"namespace":"team","name":"{}","uid":"{}-{}-{}","resourceVersion":"{}",{}}},{}}})",
            api_version, kind, name, cluster_, name, life, ++resource_version_, metadata, rest)};
    life += deleted || below(20) == 0 ? 1 : 0;
    return line;
  }

  std::string condition(std::string_view type, std::string_view status) {
    return fmt::format(R"({{"type":"{}","status":"{}","lastTransitionTime":"{}"}})", type, status,
                       format_time(now_ - pick<Duration>({0s, 10s})));
  }

  std::string owner() {
    if (below(2) == 0) return "";
    return fmt::format(R"("cluster.x-k8s.io/cluster-name":"{0}","cluster.x-k8s.io/cluster-namespace":"team",)"
                       R"("cluster.x-k8s.io/owner-kind":"MachinePool","cluster.x-k8s.io/owner-name":"{0}-web")",
                       cluster_);
  }

  std::string some_of(std::string_view format) {
    std::vector<std::string> items;
    for (int number = 0; number < 4; ++number) {
      if (below(2) == 0) items.push_back(fmt::format(fmt::runtime(format), number));
    }
    return fmt::format("{}", fmt::join(items, ","));
  }

  std::string paused() {
    return below(10) == 0 ? R"("annotations":{"cluster.x-k8s.io/paused":""})" : R"("annotations":{})";
  }
  std::string version() { return pick<std::string>({"v1.33.4", "v1.33.4", "v1.34.1"}); }
  std::size_t below(std::size_t bound) { return random_() % bound; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::mt19937 random_;
  Timestamp now_ = *parse_time("2026-01-01T00:00:00Z");
  std::string cluster_;
  std::map<std::string, int> lives_;
  int resource_version_ = 0;
};

}  // namespace

Input TimedLine::input() const {
  return *make_input({.time = time, .occurred_at = time, .type = type, .source = source}, json, Arrival::timed);
}

std::vector<TimedLine> random_history(std::uint32_t seed, std::size_t lines) {
  Historian historian{seed};
  std::vector<TimedLine> history;
  while (history.size() < lines) history.push_back(historian.next());
  return history;
}

}  // namespace poolbook
