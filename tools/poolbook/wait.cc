#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <thread>
#include <utility>

#include "commands.h"
#include "common/client.h"
#include "common/pool_flags.h"
#include "model/errors.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

// Short, so that no proxy cuts a request off, and so that there is progress to show.
constexpr Duration longest_round = std::chrono::seconds{15};
constexpr Duration pause_between_tries = std::chrono::milliseconds{500};

struct WaitFlags {
  Location location;
  std::optional<std::string> pool;
  PoolFlags choice;  // Without a pool, its cluster is what to wait for.
  std::optional<std::string> replicas;
  std::optional<std::string> control_plane;
  std::optional<std::string> version;
  std::string timeout = "10m";
};

std::string wait_path(const WaitFlags& flags) {
  if (!flags.pool && !flags.choice.cluster) throw InputError("give --pool NS/NAME or --cluster NS/NAME");
  flags.choice.check();
  if (flags.replicas) (void)parse_number(*flags.replicas, "--replicas");
  if (flags.control_plane) (void)parse_number(*flags.control_plane, "--control-plane");
  if (flags.version == "") throw InputError("--version is empty");
  const QualifiedName name = QualifiedName::parse(flags.pool ? *flags.pool : *flags.choice.cluster);
  return fmt::format("/v1/{}/{}/{}/wait", flags.pool ? "pools" : "clusters", url_encoded(name.ns),
                     url_encoded(name.name));
}

// Asks once. Prints the answer if all is there, and else returns why not.
std::optional<std::string> ask_once(const WaitFlags& flags, const std::string& path, Duration timeout, bool is_first) {
  const auto recorded = flags.location.data ? std::optional<std::string>{"true"} : std::nullopt;
  try {
    // A store that is opened for reading stays as it was then, so it is opened anew each time.
    print(Client{flags.location}.get(with_query(path, {{"kind", flags.choice.kind},
                                                       {"cluster", flags.pool ? flags.choice.cluster : std::nullopt},
                                                       {"replicas", flags.replicas},
                                                       {"controlPlane", flags.control_plane},
                                                       {"version", flags.version},
                                                       {"recorded", recorded},
                                                       {"timeout", format_duration(timeout)}})));
    return std::nullopt;
  } catch (const HttpError& refusal) {
    const bool may_pass = refusal.status == 404 || refusal.status == 412 || (refusal.status > 500 && !is_first);
    if (!may_pass) throw;
    return refusal.what();
  } catch (const NetworkError& failure) {
    if (is_first) throw;  // The address is wrong. Later, the server is only restarting.
    return failure.what();
  }
}

int run_wait(const WaitFlags& flags) {
  std::string path;
  check_flags([&] { path = wait_path(flags); });
  const Duration timeout = parse_duration(flags.timeout).value_or(Duration{-1});
  if (timeout < Duration{})
    throw UsageError(fmt::format("--timeout: '{}' is not a duration such as 10m", flags.timeout));

  const auto start = std::chrono::steady_clock::now();
  const auto time_left = [&] {
    return std::max(Duration{}, timeout - std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - start));
  };
  std::string said;
  std::optional<std::string> lack = ask_once(flags, path, {}, true);
  while (lack) {
    if (time_left() == Duration{})
      throw std::runtime_error(fmt::format("timed out after {}: {}", flags.timeout, *lack));
    if (std::exchange(said, *lack) != *lack) spdlog::info("{}", printable(said));
    std::this_thread::sleep_for(std::min(pause_between_tries, time_left()));
    lack = ask_once(flags, path, flags.location.data ? Duration{} : std::min(longest_round, time_left()), false);
  }
  return 0;
}

}  // namespace

void add_wait(Command program) {
  const auto flags = std::make_shared<WaitFlags>();
  Command command = program.add_command("wait", "Block until a pool or a cluster has reached its size and version");
  flags->location.add_flags(command);
  const Flag pool = command.flag("--pool", "NS/NAME", flags->pool, "Wait for this pool");
  command.flag("--kind", "KIND", flags->choice.kind, "The pool's kind, if several pools have its name").needs(pool);
  const Flag cluster = command.flag("--cluster", "NS/NAME", flags->choice.cluster,
                                    "Wait for all of this cluster's Nodes and pools; with --pool, the pool's cluster");
  command.flag("--replicas", "N", flags->replicas, "The pool's size; by default its spec's").needs(pool);
  command.flag("--control-plane", "N", flags->control_plane, "The number of control-plane Nodes")
      .needs(cluster)
      .excludes(pool);
  command.flag("--version", "VERSION", flags->version, "The Kubernetes version, such as v1.34.1 or 1.34");
  command.flag("--timeout", "DURATION", flags->timeout, "How long to wait");
  command.on_run([flags] { return run_wait(*flags); });
}

}  // namespace poolbook
