#include "commands.h"
#include "recorder/clock_reset.h"

namespace poolbook {

void add_reset_clock(Command program) {
  struct Flags {
    std::string data;
    bool is_dry_run = false;
  };
  const auto flags = std::make_shared<Flags>();
  Command command =
      program.add_command("reset-clock", "Bring a log's clock back from the future, and keep every event");
  command.flag("--data", "DIR", flags->data, "The store's directory").required();
  command.toggle("--dry-run", flags->is_dry_run, "Only say what would be done; this works beside a server");
  command.on_run([flags] {
    Store store{flags->data, flags->is_dry_run ? Store::Mode::read : Store::Mode::write};
    const Timestamp now = wall_time();
    const ClockReset reset = flags->is_dry_run ? plan_clock_reset(store.read(), now) : reset_clock(store, now);
    print(json_object([&](JsonWriter& json) { write_members(json.member("dryRun", flags->is_dry_run), reset); }) +
          '\n');
    return 0;
  });
}

}  // namespace poolbook
