#include "store/log/backup.h"

#include "audit/signed_store.h"
#include "codec/json_writer.h"
#include "commands.h"
#include "model/errors.h"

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
    const auto [last_signed, fault, store] = open_signed_store(flags->data);
    if (!fault.empty()) throw StoreError(fault);
    std::map<std::string, std::string> files;
    if (last_signed) files.emplace(last_signed_file, last_signed->text());
    back_up(store->read(), files, flags->output);
    const Head head = store->read().head();
    print(json_object([&](JsonWriter& json) { json.member("lastSeq", head.seq).member("time", head.clock); }) + '\n');
    return 0;
  });
}

}  // namespace poolbook
