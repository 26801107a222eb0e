#include "codec/json_writer.h"
#include "commands.h"
#include "service/indexer.h"

namespace poolbook {

void add_rebuild(Command program) {
  const auto data = std::make_shared<std::string>();
  Command command = program.add_command("rebuild", "Make every index again from the log");
  command.flag("--data", "DIR", *data, "The store's directory").required();
  command.on_run([data] {
    Store store{*data, Store::Mode::write};
    const Sequence last = rebuild_indexes(store);
    print(json_object([&](JsonWriter& json) { json.member("lastSeq", last); }) + '\n');
    return 0;
  });
}

}  // namespace poolbook
