#include "watch_flags.h"

#include <CLI/CLI.hpp>

namespace poolbook {
namespace {

CLI::Option* add_duration(CLI::App& command, const std::string& name, Duration& target, const std::string& help) {
  const auto read = [name, &target](const std::string& text) {
    const std::optional<Duration> duration = parse_duration(text);
    if (!duration || *duration < std::chrono::seconds{1} || *duration > std::chrono::hours{1}) {
      throw CLI::ValidationError(name, "'" + text + "' is not a duration from 1s to 1h");
    }
    target = *duration;
  };
  return command.add_option_function<std::string>(name, read, help)
      ->type_name("DURATION")
      ->default_str(format_duration(target));
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
  return command.add_option(name, target, help)->delimiter(',')->allow_extra_args(false);
}

}  // namespace

void add_watch_flags(CLI::App& command, WatchOptions& options) {
  CLI::Option* kubeconfig = command
                                .add_option("--kubeconfig", options.kubeconfig,
                                            "The management cluster's kubeconfig, or a list as in KUBECONFIG")
                                ->type_name("FILE");
  CLI::Option* context =
      command.add_option("--context", options.context, "A context of it, or of kubectl's default kubeconfig")
          ->type_name("NAME");
  const auto flags = {
      kubeconfig,
      context,
      command.add_flag("--in-cluster", options.in_cluster, "Watch the cluster that this pod runs in")
          ->excludes(kubeconfig, context),
      command
          .add_option("--service-account-dir", options.service_account_dir, "Where --in-cluster finds token and ca.crt")
          ->type_name("DIR"),
      add_list(command, "--workload-kubeconfig", options.workload_kubeconfigs,
               "Use this file in place of a Cluster's Secret")
          ->type_name("NS/NAME=FILE"),
      add_list(command, "--namespace", options.namespaces, "Watch only these namespaces of the management cluster")
          ->type_name("NAME"),
      command.add_flag("--management-moved", options.management_moved,
                       "Accept another management cluster than the one recorded so far"),
      add_duration(command, "--watch-timeout", options.watch_timeout,
                   "How often a watch is renewed, which reveals a hung server"),
      add_duration(command, "--discovery-interval", options.discovery_interval,
                   "How often to look for new and removed CRDs"),
  };
  for (CLI::Option* flag : flags) {
    std::string variable = "POOLBOOK_";
    for (const char each : flag->get_single_name())
      variable += each == '-' ? '_' : static_cast<char>(std::toupper(each));
    flag->envname(variable)->group("Watching");
  }
}

}  // namespace poolbook
