#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <ranges>
#include <utility>

#include "access_flags.h"
#include "audit/signer.h"
#include "commands.h"
#include "http/api.h"
#include "http/server.h"
#include "ingest/aws/sources.h"
#include "ingest/redaction/sink.h"
#include "memory_flag.h"
#include "redaction_flags.h"
#include "retention_flags.h"
#include "service/retention.h"
#include "service/writer.h"
#include "watch_flags.h"

namespace poolbook {
namespace {

struct ServeFlags {
  std::string data;
  AccessFlags access;
  RedactionFlags redaction;
  MemoryFlag memory;
  RetentionFlags retention;
  std::vector<std::string> settings;
  std::optional<std::string> signing_key;
  WatchFlags watch;
  aws::SourceFlags aws;
};

// Made before any thread, so that they all inherit the mask and only `wait` sees the signals.
class StopSignals {
 public:
  StopSignals() {
    std::signal(SIGPIPE, SIG_IGN);
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  void wait() const {
    int received = 0;
    sigwait(&signals_, &received);
  }

 private:
  sigset_t signals_{};
};

// Each table of the store and each connection is an open file.
void allow_all_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void add_aws_flags(Command& command, aws::SourceFlags& flags) {
  command.flag("--aws-sqs-queue", "URL", flags.queues, "Record the events in this queue, and delete them once stored");
  command.flag("--aws-poll", "DURATION", flags.poll_every, "Describe the Auto Scaling groups this often, such as 60s");
  command.flag("--aws-region", "NAME", flags.regions, "A region to poll; by default AWS_REGION");
  command.toggle("--aws-instance-metadata", flags.use_instance_metadata,
                 "Take the EC2 instance's role if there are no other credentials");
}

// POOLBOOK_SET parts its settings by commas, and so does a value its names. Only a setting starts as `a.b=`.
std::vector<std::string> assignments_in(const std::vector<std::string>& lists) {
  std::vector<std::string> assignments;
  for (const std::string& list : lists) {
    for (bool is_first = true; const auto part : std::views::split(list, ',')) {
      const std::string piece{part.begin(), part.end()};
      const bool has_key = piece.find('=') != std::string::npos && piece.find('.') < piece.find('=');
      if (std::exchange(is_first, false) || has_key) {
        assignments.push_back(piece);
      } else {
        assignments.back() += ',' + piece;
      }
    }
  }
  return assignments;
}

// The whole service. Its parts stop in the reverse of this order.
int serve(const ServeFlags& flags) {
  WriterOptions writing{.refuse_future = true};
  check_flags([&] { writing.settings = parse_settings(assignments_in(flags.settings), SettingsUse::recording); });
  WatchOptions watching;
  check_flags([&] { watching = flags.watch.options(); });
  aws::SourceOptions polling;
  check_flags([&] { polling = aws::SourceOptions::from(flags.aws); });
  AccessOptions access;
  check_flags([&] { access = flags.access.options(watching); });
  const Redaction redaction = flags.redaction.rules();
  const RetentionPolicy keeping = flags.retention.policy();
  allow_all_open_files();
  const StopSignals stop;
  std::optional<Gate> gate;
  check_flags([&] { gate.emplace(access.gate); });

  Store store{flags.data, Store::Mode::create_or_write, flags.memory.bytes()};
  Writer writer{store, writing};
  Signer signer{store, flags.signing_key, &writer};
  Retention retention{store, writer, keeping, [&] { signer.catch_up(); }};
  retention.keep_pruning();
  AccessLog access_log{flags.data, writer, access.log_interval};
  RedactingSink intake{redaction, writer};
  const Watcher watcher{watching, intake};
  const aws::Sources aws_sources{polling, intake};
  const Api api{{.store = store, .writer = &writer, .signer = &signer, .retention = &retention, .intake = &intake},
                {.gate = &*gate, .log = &access_log, .query_timeout = access.query_timeout}};
  const HttpServer server{access.server, [&](const Request& request) { return api.answer(request); }};

  print(fmt::format("listening on {}\n", server.url()));
  std::fflush(stdout);
  stop.wait();
  spdlog::info("stopping");
  return 0;
}

}  // namespace

void add_serve(Command program) {
  const auto flags = std::make_shared<ServeFlags>();
  Command command = program.add_command("serve", "Record, and answer over HTTP");
  command.flag("--data", "DIR", flags->data, "The store's directory; made if it is missing").required();
  command.flag("--signing-key", "FILE", flags->signing_key,
               "The key for checkpoints; by default one made in the store");
  flags->access.add_to(command);
  flags->redaction.add_to(command);
  flags->memory.add_to(command);
  flags->retention.add_to(command);
  flags->watch.add_to(command);
  add_aws_flags(command, flags->aws);
  command.read_environment();
  // Declared last, so that its values are not cut at every comma.
  command.flag("--set", "KEY=VALUE", flags->settings, "Change a setting; an empty value restores its default")
      .from_environment("POOLBOOK_SET");
  command.on_run([flags] { return serve(*flags); });
}

}  // namespace poolbook
