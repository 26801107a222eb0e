#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

#include "audit/signer.h"
#include "commands.h"
#include "http/api.h"
#include "http/monitoring/monitor.h"
#include "http/server.h"
#include "ingest/aws/sources.h"
#include "ingest/redaction/sink.h"
#include "serve_flags.h"
#include "service/retention.h"
#include "service/writer.h"

namespace poolbook {
namespace {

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

// The whole service. Its parts stop in the reverse of this order.
int serve(const ServeFlags& flags) {
  flags.logging.apply();
  const WriterOptions writing = flags.writer_options();
  const WatchOptions watching = flags.watch_options();
  const aws::SourceOptions polling = flags.aws_options();
  const AccessOptions access = flags.access_options(watching);
  const Redaction redaction = flags.redaction.rules();
  const RetentionPolicy keeping = flags.retention.policy();
  allow_all_open_files();
  const StopSignals stop;
  Monitor monitor{program_version()};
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
  const Api api{{.store = store,
                 .writer = &writer,
                 .signer = &signer,
                 .retention = &retention,
                 .intake = &intake,
                 .monitor = &monitor},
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
  flags->add_to(command);
  command.on_run([flags] { return serve(*flags); });
}

}  // namespace poolbook
