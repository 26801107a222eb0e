#include "commands.h"
#include "common/client.h"

namespace poolbook {
namespace {

struct CheckpointFlags {
  Location location;
  std::optional<std::string> signing_key;
};

}  // namespace

void add_checkpoint(Command program) {
  const auto flags = std::make_shared<CheckpointFlags>();
  Command command = program.add_command("checkpoint", "Print the log's size and root, signed, to keep elsewhere");
  flags->location.add_flags_with_bucket(command);
  add_signing_key_flag(command, flags->signing_key);
  command.on_run([flags] {
    print(Client{flags->location, {.signs = true, .signing_key = flags->signing_key, .since = Timestamp::max()}}.get(
        "/v1/checkpoint"));
    return 0;
  });
}

}  // namespace poolbook
