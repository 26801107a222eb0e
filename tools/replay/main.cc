#include "codec/json.h"
#include "common/client.h"
#include "files.h"
#include "http/replay_json.h"
#include "timeline.h"

namespace poolbook {
namespace {

struct ReplayFlags {
  Location location;
  std::vector<std::string> files;
  std::optional<std::string> pool;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::vector<std::string> settings;
  std::string output = "text";
};

std::string request_json(const ReplayRequest& request) {
  return json_object([&](JsonWriter& json) {
    json.member_or_null("pool", request.pool).member("from", request.window.from);
    if (request.window.to != Timestamp::max()) json.member("to", request.window.to);
    json.object("set", [&] {
      for (const auto& [key, value] : request.settings) json.member(key, value);
    });
  });
}

int run_replay(const ReplayFlags& flags) {
  if (!flags.files.empty() && flags.location.is_given()) throw UsageError("give files, --data or --server: only one");
  ReplayRequest request;
  check_flags([&] {
    if (flags.pool) request.pool = QualifiedName::parse(*flags.pool).text();
    request.window = parse_window(flags.from, flags.to, wall_time());
    request.settings = parse_settings(flags.settings, SettingsUse::what_if);
  });
  const std::string json = flags.files.empty() ? Client{flags.location}.post("/v1/replays", request_json(request))
                                               : replay_json(replay_files(flags.files, request)) + '\n';
  const JsonDocument result{json};
  const bool is_what_if = !request.settings.empty();
  print(flags.output == "json" ? json : timeline_text(result.root(), is_what_if));
  // A what-if is expected to differ: it checks nothing.
  return is_what_if || result.root()["identical"].is_true() ? 0 : 1;
}

void declare(Command command) {
  const auto flags = std::make_shared<ReplayFlags>();
  flags->location.add_flags(command);
  command.flag("files", "FILE", flags->files, "Recordings or an export, in place of a store");
  command.flag("--pool", "NS/NAME", flags->pool, "Only this pool");
  command.flag("--from", "TIME", flags->from, "Start from the state at this time");
  command.flag("--to", "TIME", flags->to, "End before this time");
  command.flag("--set", "KEY=VALUE", flags->settings, "What if this setting had been in force");
  command.flag("-o,--output", "FORMAT", flags->output, "What to print").one_of({"text", "json"});
  command.on_run([flags] { return run_replay(*flags); });
}

}  // namespace
}  // namespace poolbook

int main(int argc, char** argv) {
  return poolbook::run_program("poolbook-replay",
                               "Runs poolbook's rules again over a window, and holds the result against the record",
                               argc, argv, poolbook::declare);
}
