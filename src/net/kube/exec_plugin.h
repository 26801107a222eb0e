#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "net/kube/endpoint.h"

namespace poolbook::kube {

// A program that prints credentials, as a kubeconfig's `exec` describes it.
struct ExecPlugin {
  std::string command;
  std::vector<std::string> args;
  std::string api_version;
  std::map<std::string, std::string> environment;   // Added to this process's.
  std::map<std::string, std::string> cluster_info;  // Empty unless it asks to be told of the cluster.
};

// Runs `plugin` and adds its credentials to `endpoint`. Blocks; kills the plugin after a minute, or on `stop`.
// Throws InputError, which never quotes its output.
[[nodiscard]] Credentials run_plugin(const ExecPlugin& plugin, Endpoint endpoint, const std::stop_token& stop);

}  // namespace poolbook::kube
