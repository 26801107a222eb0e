#include "audit/signer.h"
#include "commands.h"
#include "http/api.h"
#include "retention_flags.h"
#include "service/retention.h"
#include "service/writer.h"

namespace poolbook {
namespace {

struct PruneFlags {
  std::string data;
  RetentionFlags retention;
  std::optional<std::string> signing_key;
};

int run_prune(const PruneFlags& flags) {
  const RetentionPolicy policy = flags.retention.policy();
  if (!policy.retain && !policy.max_size) throw UsageError("give --retain or --max-size");
  Store store{flags.data, Store::Mode::write};
  if (const auto holds = read_holds(store.read()); !holds.empty())
    throw InputError(fmt::format("nothing is pruned while the legal hold '{}' stands", holds.begin()->first));
  Writer writer{store, {}};
  const Signer signer{store, flags.signing_key};
  Retention retention{store, writer, policy, [&] { signer.catch_up(); }};
  retention.prune();
  print(Api{{.store = store, .retention = &retention}}.answer({.method = "GET", .target = "/v1/retention"}).body);
  return 0;
}

}  // namespace

void add_prune(Command program) {
  const auto flags = std::make_shared<PruneFlags>();
  Command command = program.add_command("prune", "Drop the oldest events of a store that no server is running on");
  command.flag("--data", "DIR", flags->data, "The store's directory").required();
  flags->retention.add_to(command);
  add_signing_key_flag(command, flags->signing_key);
  command.on_run([flags] { return run_prune(*flags); });
}

}  // namespace poolbook
