#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "audit/erasure/eraser.h"
#include "audit/fingerprint_secret.h"
#include "audit/signer.h"
#include "audit/signing_files.h"
#include "codec/heartbeats.h"
#include "commands.h"
#include "http/api.h"
#include "http/monitoring/monitor.h"
#include "ingest/aws/sources.h"
#include "ingest/redaction/redactor.h"
#include "model/limits.h"
#include "model/system.h"
#include "notify/notifier.h"
#include "open_files.h"
#include "recorder/background_rebuild.h"
#include "recorder/life_keeper.h"
#include "recorder/retention.h"
#include "replica/replica.h"
#include "serve_flags.h"
#include "serve_log_view.h"
#include "serving.h"

namespace poolbook {
namespace {

constexpr std::size_t posted_heartbeat_bytes = 64 * mebibyte;  // Some 5,000 Nodes.

std::string as_shell_word(const std::string& text) {
  const bool is_plain = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"/._-"}.find(static_cast<char>(c)) != std::string_view::npos;
  });
  return is_plain ? text : '\'' + boost::replace_all_copy(text, "'", R"('\'')") + '\'';
}

// Such a server looks well, and each of its answers is empty.
void say_that_no_cluster_is_watched(const std::string& data, const aws::SourceOptions& polling) {
  const bool follows_aws = !polling.queues.empty() || !polling.polled_regions.empty();
  spdlog::info("{}. To watch kubectl's current context, add --kubeconfig: poolbook serve --data {} --kubeconfig {}",
               follows_aws ? "watching no cluster, only AWS" : "watching nothing: only what is sent here is recorded",
               printable(as_shell_word(data)),
               environment_variable("KUBECONFIG").empty() ? "~/.kube/config" : R"("$KUBECONFIG")");
}

// The signer reports a file that is damaged.
std::uint64_t signed_size_in(const std::string& data) try {
  const std::optional<LastSigned> last = read_last_signed(data);
  return last ? last->tree.size : 0;
} catch (const StoreError&) {
  return 0;
}

// What only the writer runs.
class LiveSources {
 public:
  LiveSources(Redactor& redactor, const WatchOptions& watching, const aws::SourceOptions& polling,
              const NotifyOptions& alerting, const Store& store, SpotNotices& notices, DeliveryTally& deliveries,
              Sink& writer, DurableLog& log)
      : notifier_(alerting, store, writer, log, deliveries),
        announcing_(notices, writer),
        intake_(redactor, announcing_),
        watcher_(watching, intake_, log_view_of(store), notices),
        aws_(polling, intake_) {
    redactor.keep_rules(writer);
  }

 private:
  Notifier notifier_;
  SpotNoticeSink announcing_;
  RedactingSink intake_;
  Watcher watcher_;
  aws::Sources aws_;
};

// The whole service. Its parts stop in the reverse of this order.
int serve(const ServeFlags& flags) {
  flags.logging.apply();
  WriterOptions writing = flags.writer_options();
  const WatchOptions watching = flags.watch_options();
  const aws::SourceOptions polling = flags.aws_options();
  const NotifyOptions alerting = flags.notify_options();
  const AccessOptions access = flags.access_options(watching);
  const RuleChanges rule_changes = flags.redaction.changes();
  const RetentionPolicy keeping = flags.retention.policy();
  std::optional<ReplicaOptions> replicating = flags.replica_options(watching);
  allow_all_open_files();
  StopSignals stop;
  Monitor monitor{program_version()};
  std::optional<Gate> gate;
  check_flags([&] { gate.emplace(access.gate); });

  Store store{flags.data, Store::Mode::create_or_write, flags.memory.bytes()};
  Signer signer{store, flags.signing_key};
  const FingerprintSecret secret = fingerprint_secret(flags.data, flags.signing_key);
  Redactor redactor{rule_changes, secret};
  SpotNotices spot_notices;
  DeliveryTally deliveries{alerting};
  const auto start_sources = [&](Sink& writer, DurableLog& log) {
    return std::make_shared<LiveSources>(redactor, watching, polling, alerting, store, spot_notices, deliveries, writer,
                                         log);
  };
  prepare_background_rebuild(store, signed_size_in(flags.data));
  std::shared_ptr<DiskLog> disk;
  std::unique_ptr<Writer> writer;
  std::unique_ptr<Replica> replica;
  if (replicating) {
    if (!flags.signing_key && !replicating->read_only)
      spdlog::warn("without a --signing-key that they share, only the first writer of a bucket can sign");
    replicating->start_sources = start_sources;
    replicating->on_fatal = [&](std::exception_ptr fault) { stop.fail(std::move(fault)); };
    replica = std::make_unique<Replica>(store, signer, *replicating);
  } else {
    writing.starts_on_interim = true;
    disk = std::make_shared<DiskLog>(store);
    writer = std::make_unique<Writer>(store, disk, writing);
    signer.start_writing(*writer);
  }
  Sink& log = replica ? static_cast<Sink&>(*replica) : *writer;
  Retention retention{store, log, keeping, [&] { signer.catch_up(); }};
  retention.keep_pruning();
  std::optional<BucketUpkeep> upkeep;
  if (replica) upkeep.emplace(store, *replica, signer, retention, flags.bucket.upkeep_options());
  const LifeKeeper life_keeper{store};
  const Eraser eraser{store, log, signer, retention, secret};
  AccessLog access_log{flags.data, log, access.log_interval};
  SpotNoticeSink announcing{spot_notices, log};
  RedactingSink intake{redactor, announcing};
  const std::shared_ptr<LiveSources> sources = writer ? start_sources(*writer, *disk) : nullptr;
  std::optional<BackgroundRebuild> rebuild;
  if (writer) rebuild.emplace(store, [&](const std::stop_token& /*stop*/) { writer->reload(); });
  Heartbeats posted_heartbeats{posted_heartbeat_bytes};
  const Api api{{.store = store,
                 .writer = writer.get(),
                 .replica = replica.get(),
                 .upkeep = upkeep ? &*upkeep : nullptr,
                 .signer = &signer,
                 .retention = &retention,
                 .intake = &intake,
                 .eraser = &eraser,
                 .monitor = &monitor,
                 .heartbeats = &posted_heartbeats,
                 .deliveries = &deliveries},
                {.gate = &*gate, .log = &access_log, .query_timeout = access.query_timeout}};

  if (!watching.watches_anything() && !(replicating && replicating->read_only))
    say_that_no_cluster_is_watched(flags.data, polling);
  answer_until_stopped(access.server, stop, [&](const Request& request) { return api.start(request); });
  return 0;
}

}  // namespace

void add_serve(Command program) {
  const auto flags = std::make_shared<ServeFlags>();
  Command command = program.add_command("serve", "Record, and answer over HTTP");
  flags->add_to(command).required();
  command.on_run([flags] { return serve(*flags); });
}

}  // namespace poolbook
