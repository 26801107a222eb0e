#include "ask/asker.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/case_conv.hpp>

#include "model/identity.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

constexpr std::size_t largest_page = 1000;

struct FocusKind {
  std::string_view kind;
  std::string_view path;
  std::array<std::string_view, 3> words;
};

constexpr std::array focus_kinds{
    FocusKind{machine_pool_kind, "pools", {"pool", "machinepool", "mp"}},
    FocusKind{"Cluster", "clusters", {"cluster", "cluster", "cl"}},
    FocusKind{"MachineHealthCheck", "healthchecks", {"healthcheck", "machinehealthcheck", "mhc"}}};

std::vector<std::string> kinds_meant_by(const std::vector<std::string>& words) {
  if (words.size() > 2) throw UsageError("give one [KIND] NAME");
  std::string word = boost::to_lower_copy(words.front());
  if (word.ends_with('s')) word.pop_back();
  std::vector<std::string> kinds;
  for (const FocusKind& each : focus_kinds) {
    if (words.size() == 1 || std::ranges::count(each.words, word) != 0) kinds.emplace_back(each.kind);
  }
  if (kinds.empty())
    throw UsageError(fmt::format(
        "'{}' is not pool, cluster or healthcheck. For a Node or a Machine, use 'poolbook why'", words.front()));
  return kinds;
}

}  // namespace

std::string Focus::path() const {
  return fmt::format("/v1/{}/{}/{}", std::ranges::find(focus_kinds, kind, &FocusKind::kind)->path, url_encoded(name.ns),
                     url_encoded(name.name));
}

std::string Asker::get(const std::string& path, const Query& query) const {
  return client_.get(with_query(path, query));
}

std::string Asker::items(const std::string& path, Query query, std::size_t most) const {
  return JsonDocument{list(path, std::move(query), most)}.root()["items"].dump();
}

std::string Asker::list(const std::string& path, Query query, std::size_t most) const {
  std::vector<std::string> found;
  std::map<std::string, std::string> coverage;
  query.emplace_back("limit", std::to_string(std::min(most, largest_page)));
  query.emplace_back("cursor", std::nullopt);
  do {
    const JsonDocument page{get(path, query)};
    for (const Json item : page.root()["items"].items()) found.push_back(item.dump());
    for (const char* name : {"covered", "unrecordedSeconds"}) {
      // One page that is not covered decides.
      if (const Json value = page.root()[name]; value && coverage[name] != "false") coverage[name] = value.dump();
    }
    query.back().second = page.root()["next"].string();
  } while (!query.back().second->empty() && found.size() < most);
  found.resize(std::min(found.size(), most));
  return with_members(fmt::format(R"({{"items":[{}]}})", fmt::join(found, ",")), coverage);
}

Focus Asker::find(const std::vector<std::string>& words) const {
  const std::vector<std::string> kinds = kinds_meant_by(words);
  QualifiedName wanted{ns_.value_or(""), words.back()};
  check_flags([&] {
    if (wanted.name.find('/') != std::string::npos) wanted = QualifiedName::parse(words.back());
  });
  std::vector<std::string> nearest;
  for (const std::string& kind : kinds) {
    const JsonDocument reply{
        get("/v1/search", {{"q", wanted.name}, {"kind", kind}, {"limit", std::to_string(largest_page)}})};
    std::map<std::string, Focus> exact;
    for (const Json item : reply.root()["items"].items()) {
      const QualifiedName name{item["namespace"].string(), item["name"].string()};
      const bool is_it = name.name == wanted.name && (wanted.ns.empty() || name.ns == wanted.ns);
      // A pool's name may have been used in another cluster before.
      if (is_it && (!item["gone"].is_true() || !exact.contains(name.text())))
        exact[name.text()] = {kind, name, item["cluster"].string()};
      if (!is_it) nearest.push_back(name.text());
    }
    if (exact.size() == 1) return exact.begin()->second;
    if (!exact.empty())
      throw UsageError(fmt::format("there is a {} {} in several namespaces; give one of {}", kind, wanted.name,
                                   fmt::join(std::views::keys(exact), ", ")));
    for (const Json name : reply.root()["suggestions"].items()) nearest.push_back(name.string());
  }
  nearest.resize(std::min<std::size_t>(nearest.size(), 3));
  throw std::runtime_error(fmt::format(
      "the log holds no {} '{}'; {}", words.size() == 1 ? "pool, cluster or health check" : kinds.front(), words.back(),
      nearest.empty() ? "for a Node or a Machine, use 'poolbook why'"
                      : fmt::format("did you mean {}?", fmt::join(nearest, " or "))));
}

std::string with_members(std::string_view object, const std::map<std::string, std::string>& more) {
  return json_object([&](JsonWriter& json) {
    for (const auto& [name, value] : raw_members(object)) json.member(name, RawJson{value});
    for (const auto& [name, value] : more) json.member(name, RawJson{value});
  });
}

std::optional<std::string> pinned(const std::optional<std::string>& time, DateMeans date_means) {
  std::optional<std::string> fixed;
  if (time) check_flags([&] { fixed = format_time(parse_user_time(*time, wall_time(), date_means)); });
  return fixed;
}

void on_question(Command command, Question question) {
  struct Flags {
    Location location;
    std::optional<std::string> ns;
    bool all_namespaces = false;
    std::string output = "table";
  };
  const auto flags = std::make_shared<Flags>();
  command.flag("-n,--namespace", "NAMESPACE", flags->ns, "Look only here")
      .excludes(command.toggle("-A,--all-namespaces", flags->all_namespaces, "Look everywhere, as is the default"));
  command.flag("-o,--output", "FORMAT", flags->output, "How to print it").one_of({"table", "json"});
  flags->location.add_flags(command);
  command.on_run([flags, question = std::move(question)] {
    std::string answer;
    try {
      answer = question.ask(Asker{flags->location, flags->ns});
    } catch (const HttpError& refusal) {
      if (refusal.status == 400) throw UsageError(refusal.what());
      throw;
    }
    flags->output == "json" ? print_json(answer) : question.show(JsonDocument{answer}.root());
    return 0;
  });
}

}  // namespace poolbook
