#include "audit/signer.h"
#include "commands.h"
#include "common/client.h"

namespace poolbook {
namespace {

struct CheckpointFlags {
  Location location;
  std::optional<std::string> signing_key;
};

std::string checkpoint_of(CheckpointFlags flags) {
  flags.location.require();
  if (flags.location.server) return Client{flags.location}.get("/v1/checkpoint");
  const Store store{*flags.location.data, Store::Mode::read};
  return Signer{store, flags.signing_key, nullptr}.newest_checkpoint(store.read());
}

}  // namespace

void add_checkpoint(Command program) {
  const auto flags = std::make_shared<CheckpointFlags>();
  Command command = program.add_command("checkpoint", "Print the log's size and root, signed, to keep elsewhere");
  flags->location.add_flags(command);
  command.flag("--signing-key", "FILE", flags->signing_key, "With --data: the key, if it is not in the store")
      .from_environment("POOLBOOK_SIGNING_KEY");
  command.on_run([flags] {
    print(checkpoint_of(*flags));
    return 0;
  });
}

}  // namespace poolbook
