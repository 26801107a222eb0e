#include "store/backup.h"

#include "audit/signing_files.h"
#include "codec/json_writer.h"
#include "commands.h"

namespace poolbook {

void add_backup(Command program) {
  struct Flags {
    std::string data;
    std::string output;
  };
  const auto flags = std::make_shared<Flags>();
  Command command = program.add_command("backup", "Copy a store, also beside its server, without its private key");
  command.flag("--data", "DIR", flags->data, "The store's directory").required();
  command.flag("-o,--output,output", "DIR", flags->output, "A new directory, which appears only once it is whole")
      .required();
  command.on_run([flags] {
    const Head head = back_up(flags->data, flags->output, is_private_key_file);
    print(json_object([&](JsonWriter& json) { json.member("lastSeq", head.seq).member("time", head.clock); }) + '\n');
    return 0;
  });
}

}  // namespace poolbook
