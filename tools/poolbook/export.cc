#include "commands.h"
#include "common/client.h"
#include "output_file.h"
#include "service/event_query.h"

namespace poolbook {
namespace {

struct ExportFlags {
  Location location;
  std::string format = "jsonl";
  std::optional<std::string> pool;
  std::optional<std::string> cluster;
  std::optional<std::string> type;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> after;
  std::string output = "-";
};

int run_export(const ExportFlags& flags) {
  check_flags([&] {
    (void)parse_window(flags.from, flags.to, wall_time());
    (void)parse_event_types(flags.type.value_or(""));
    if (flags.pool) (void)QualifiedName::parse(*flags.pool);
    if (flags.cluster) (void)QualifiedName::parse(*flags.cluster);
    if (flags.after) (void)parse_number(*flags.after, "--after");
  });
  const Client client{flags.location};
  const std::string target = with_query("/v1/export", {{"format", flags.format},
                                                       {"pool", flags.pool},
                                                       {"cluster", flags.cluster},
                                                       {"type", flags.type},
                                                       {"from", flags.from},
                                                       {"to", flags.to},
                                                       {"after", flags.after}});
  OutputFile output{flags.output};
  client.stream(target, [&](std::string_view part) { output.write(part); });
  output.finish();
  return 0;
}

}  // namespace

void add_export(Command program) {
  const auto flags = std::make_shared<ExportFlags>();
  Command command = program.add_command("export", "Write out the log, or a part of it");
  flags->location.add_flags(command);
  command.flag("--format", "FORMAT", flags->format, "What to write").one_of({"jsonl"});
  command.flag("--pool", "NS/NAME", flags->pool, "Only this pool's events");
  command.flag("--cluster", "NS/NAME", flags->cluster, "Only this cluster's events");
  command.flag("--type", "TYPES", flags->type, "Only these types, such as object.*,action.opened");
  command.flag("--from", "TIME", flags->from, "From this time on");
  command.flag("--to", "TIME", flags->to, "Up to this time");
  command.flag("--after", "SEQ", flags->after, "Only events after this one");
  command.flag("-o,--output", "FILE", flags->output, "A file, which appears only once it is whole");
  command.on_run([flags] { return run_export(*flags); });
}

}  // namespace poolbook
