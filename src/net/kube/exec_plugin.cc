#include "net/kube/exec_plugin.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/base64.h"
#include "model/errors.h"
#include "model/limits.h"

namespace poolbook::kube {
namespace {

constexpr std::chrono::minutes time_limit{1};
constexpr std::size_t max_output_bytes = mebibyte;
constexpr int poll_milliseconds = 20;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// A program with no input, whose output is read through a pipe. Its errors go where ours do.
class Child {
 public:
  Child(std::vector<std::string> argv, std::vector<std::string> environment) {
    std::array<int, 2> pipe{};
    if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw InputError(std::strerror(errno));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, pipe[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    // A group of its own lets a script be killed together with what it started.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawnp(&pid_, argv[0].c_str(), &files, &attributes, pointers_to(argv).data(),
                                   pointers_to(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(pipe[1]);
    output_ = pipe[0];
    if (error != 0) {
      close(output_);
      throw InputError(std::strerror(error));
    }
  }
  ~Child() {
    close(output_);
    if (status_) return;
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Returns all that the program prints. Throws unless it exits with status 0.
  std::string output(const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + time_limit;
    std::string text;
    while (read_more(text) || !status_) {
      if (text.size() > max_output_bytes) throw InputError("it printed more than 1 MiB");
      if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
        throw InputError(fmt::format("it did not end within {}", format_duration(time_limit)));
      }
    }
    if (!WIFEXITED(*status_)) throw InputError(fmt::format("it died of signal {}", WTERMSIG(*status_)));
    if (WEXITSTATUS(*status_) != 0) throw InputError(fmt::format("it ended with status {}", WEXITSTATUS(*status_)));
    return text;
  }

 private:
  // Checks for the exit before reading, so that no output is left once the program has ended and this returns false.
  bool read_more(std::string& text) {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
    pollfd readable{.fd = drained_ ? -1 : output_, .events = POLLIN};
    if (poll(&readable, 1, status_ ? 0 : poll_milliseconds) <= 0) return false;
    std::array<char, 4096> buffer{};
    const ssize_t size = read(output_, buffer.data(), buffer.size());
    drained_ = size <= 0;
    if (!drained_) text.append(buffer.data(), static_cast<std::size_t>(size));
    return !drained_;
  }

  pid_t pid_ = 0;
  int output_ = -1;
  bool drained_ = false;
  std::optional<int> status_;
};

std::string exec_info(const ExecPlugin& plugin, const Endpoint& endpoint) {
  return json_object([&](JsonWriter& json) {
    json.member("apiVersion", plugin.api_version).member("kind", "ExecCredential").object("spec", [&] {
      json.member("interactive", false);
      if (plugin.cluster_info.empty()) return;
      json.object("cluster", [&] {
        for (const auto& [key, value] : plugin.cluster_info) json.member(key, value);
        if (endpoint.skip_verification) json.member("insecure-skip-tls-verify", true);
        if (!endpoint.ca_pem.empty()) json.member("certificate-authority-data", to_base64(endpoint.ca_pem));
      });
    });
  });
}

std::vector<std::string> environment_for(const ExecPlugin& plugin, const Endpoint& endpoint) {
  std::map<std::string, std::string> added = plugin.environment;
  added["KUBERNETES_EXEC_INFO"] = exec_info(plugin, endpoint);
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable{*each};
    if (!added.contains(std::string{variable.substr(0, variable.find('='))})) variables.emplace_back(variable);
  }
  for (const auto& [name, value] : added) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

Credentials run_plugin(const ExecPlugin& plugin, Endpoint endpoint, const std::stop_token& stop) try {
  std::vector<std::string> argv = plugin.args;
  argv.insert(argv.begin(), plugin.command);
  const JsonDocument printed{Child{std::move(argv), environment_for(plugin, endpoint)}.output(stop)};
  if (printed.root()["apiVersion"].text() != plugin.api_version) {
    throw InputError(fmt::format("it printed no ExecCredential of {}", plugin.api_version));
  }
  const Json status = printed.root()["status"];
  if (!status["token"].text().empty()) endpoint.authorization = "Bearer " + status["token"].string();
  endpoint.certificate_pem = status["clientCertificateData"].string();
  endpoint.key_pem = status["clientKeyData"].string();
  if (endpoint.authorization.empty() && (endpoint.certificate_pem.empty() || endpoint.key_pem.empty())) {
    throw InputError("it printed neither a token nor a certificate with its key");
  }
  return {.endpoint = std::move(endpoint),
          .reload_at = status["expirationTimestamp"].time().value_or(Timestamp::max())};
} catch (const InputError& error) {
  throw InputError(fmt::format("the exec plugin {} failed: {}", plugin.command, error.what()));
}

}  // namespace poolbook::kube
