#pragma once

// Reads kubeconfigs as kubectl does. Every function throws InputError, which never quotes a credential.

#include <filesystem>
#include <optional>
#include <string>

#include "net/kube/endpoint.h"
#include "net/kube/exec_plugin.h"

namespace poolbook::kube {

// One context of a kubeconfig, before any file that it names is read or its plugin is run.
struct Profile {
  std::string context;
  Endpoint endpoint;
  std::filesystem::path ca_file;
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
  std::filesystem::path token_file;
  std::optional<ExecPlugin> plugin;
};

// `location` is one file, which must exist, or a list as in KUBECONFIG, which is merged. Empty stands for KUBECONFIG,
// or else ~/.kube/config. An empty `context` is the current one.
[[nodiscard]] Profile read_kubeconfig(const std::string& location, const std::string& context = {});

// Reads a kubeconfig that a tenant can edit, and so refuses one that needs a program or a file of this machine.
[[nodiscard]] Endpoint read_untrusted_kubeconfig(const std::string& text);

// Returns the profile of the cluster that this pod runs in, with the `token` and `ca.crt` in that folder.
[[nodiscard]] Profile in_cluster_profile(const std::filesystem::path& service_account_dir);

// Reads the files of a profile, and leaves its plugin alone.
[[nodiscard]] Endpoint with_files_read(const Profile& profile);

// Reads the files of a profile and runs its plugin. Blocks.
[[nodiscard]] Credentials load_credentials(const Profile& profile, const std::stop_token& stop);

}  // namespace poolbook::kube
