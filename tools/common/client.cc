#include "common/client.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <utility>

#include "audit/fingerprint_secret.h"
#include "codec/json.h"
#include "codec/records.h"
#include "common/pool_flags.h"
#include "common/time_flags.h"
#include "http/access/access_log.h"
#include "http/for_hub.h"
#include "http/server.h"
#include "ingest/files/bytes.h"
#include "ingest/files/document.h"
#include "model/errors.h"
#include "model/system.h"
#include "net/fetch.h"
#include "replica/notes.h"

namespace poolbook {
namespace {

std::string default_server_url() { return "http://" + ServerOptions{}.listen; }

void throw_if_ambiguous(Json problem) {
  std::vector<AmbiguousPoolError::Choice> choices;
  for (const Json choice : problem["choices"].items()) {
    const ClusterId cluster = ClusterId::from_text(choice["cluster"].text());
    choices.push_back({read_pool_id(choice, cluster.name), cluster});
  }
  if (!choices.empty()) throw ambiguous_pool(choices);
  if (problem["status"].integer() == 409 && (problem["suggestions"] || problem["fleetChoices"]))
    throw UsageError(problem["detail"].string());
}

[[noreturn]] void throw_refusal(int status, const std::string& body, const Location& location) {
  std::string detail;
  try {
    const JsonDocument problem{body};
    throw_if_ambiguous(problem.root());
    detail = problem.root()["detail"].text();
  } catch (const InputError&) {  // A proxy's answer, or that of something else than poolbook.
    detail.clear();
  }
  if (detail.starts_with("there is no route /fleets/"))
    throw UsageError("--fleet is for a hub, and this server is none");
  if (status == 401) detail += "; set POOLBOOK_TOKEN or give --token-file";
  if (status == 401 && location.is_default)
    detail += fmt::format(", and name the server, as no token is sent otherwise: export POOLBOOK_SERVER={}",
                          *location.server);
  throw Refusal(status, detail.empty() ? fmt::format("the server answered with status {}", status) : detail, body);
}

std::string read_token_file(const std::string& path) try {
  ByteWindow file{within_request_limit(file_bytes(path, [] {}))};
  if (file.starts_with(byte_order_mark)) file.drop(byte_order_mark.size());
  while (file.extend()) {
  }
  return std::string{file.bytes()};
} catch (const InputError& fault) {
  throw UsageError(fmt::format("--token-file {}: {}", path, fault.what()));
}

// Never a flag's value, which every user of the machine could see.
std::string token_for(const Location& location) {
  std::string token = environment_variable("POOLBOOK_TOKEN");
  if (location.token_file) token = read_token_file(*location.token_file);
  boost::trim(token);
  if (printable(token) != token) throw UsageError("the token is not one line of text");
  return token;
}

bool is_description_of_poolbook(const std::string& reply) try {
  return JsonDocument{reply}.root()["info"]["title"].text() == "poolbook";
} catch (const InputError&) {
  return false;
}

// Many programs listen on that port, and none of the others should be sent a file or a note.
void check_default_server(const std::string& url) {
  constexpr std::chrono::seconds longest_silence{10};
  std::string problem = "what answers there is not poolbook";
  try {
    const FetchReply reply = fetch({.url = url + "/openapi.json",
                                    .stall = longest_silence,
                                    .max_reply_bytes = max_request_bytes,
                                    .bypass_proxy = true});
    if (reply.status == 200 && is_description_of_poolbook(reply.body)) return;
  } catch (const NetworkError&) {
    problem = "no poolbook answers there";
  }
  throw NetworkError(
      fmt::format("tried the default address, {}, and {}. Start 'poolbook serve', name a server with --server URL or "
                  "POOLBOOK_SERVER, or name a store with --data DIR",
                  url, problem));
}

}  // namespace

void Location::add_flags(Command& command) {
  command.flag("--data", "DIR", data, "The store's directory")
      .excludes(command.flag("--server", "URL", server,
                             "A running poolbook; by default POOLBOOK_SERVER, or " + default_server_url()));
  command.flag("--fleet", "NAME", fleet, "Of a hub, ask only this fleet, or these with commas between them");
  command.flag("--token-file", "FILE", token_file, "The token for the server; by default that in POOLBOOK_TOKEN")
      .from_environment("POOLBOOK_TOKEN_FILE");
  command
      .flag("--ca-file", "FILE", ca_file, "Who may sign the server's certificate; by default the system's authorities")
      .from_environment("POOLBOOK_CA_FILE");
  add_zone_flag(command);
}

Flag Location::add_flags_with_bucket(Command& command) {
  add_flags(command);
  return bucket.add_to(command);
}

void Location::require() {
  if (bucket.url && (data || server)) throw UsageError("give --data, --server or --bucket: only one");
  (void)asked_zone();  // A wrong one is refused also where the output has no time.
  if (!is_given()) {
    const std::string url = environment_variable("POOLBOOK_SERVER");
    is_default = url.empty();
    server = is_default ? default_server_url() : url;
  }
  while (server && server->ends_with('/')) server->pop_back();
  if (!fleet) return;
  if (!server) throw UsageError("--fleet chooses among the fleets of a hub, so it goes with --server");
  if (fleet->empty()) throw UsageError("--fleet is empty");
  *server += "/fleets/" + url_encoded(*fleet);
  fleet.reset();
}

std::string with_query(std::string path, const Query& query) {
  for (char separator = '?'; const auto& [name, value] : query) {
    if (value) path += fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_encoded(*value));
  }
  return path;
}

Client::Client(Location location, const StoreUse& use) : location_(std::move(location)) {
  location_.require();
  if (!location_.server) {
    open_store(use);
  } else if (location_.is_default) {
    check_default_server(default_server_url());
    if (use.writes) spdlog::info("writing to the server at the default address, {}", *location_.server);
  } else if (const std::string token = token_for(location_); !token.empty()) {
    headers_.push_back("Authorization: Bearer " + token);
  }
}

void Client::open_store(const StoreUse& use) {
  if (location_.bucket.url) {
    bucket_ = std::make_unique<Bucket>(location_.bucket.options());
    copy_ = std::make_unique<BucketCopy>(*bucket_, use.since);
  }
  Service service{copy_ ? copy_->store()
                        : store_.emplace(*location_.data, use.writes ? Store::Mode::write : Store::Mode::read)};
  if (use.signs) service.signer = &signer_.emplace(service.store, use.signing_key);
  if (use.writes) {
    redactor_.emplace(RuleChanges{}, fingerprint_secret(store_->directory(), use.signing_key));
    service.writer = &writer_.emplace(*store_, WriterOptions{});
    service.intake = &intake_.emplace(*redactor_, *writer_);
    service.retention = &retention_.emplace(*store_, *writer_, RetentionPolicy{}, [] {});
  }
  api_.emplace(service);
}

void Client::pass_export_notes_to_bucket() const try {
  take_export_notes(copy_->store().directory(),
                    [&](const ExportRecord& record) { leave_access_note(*bucket_, {export_input(record)}); });
} catch (const BucketError& fault) {
  spdlog::warn("this export will not be on record: {}", fault.what());
}

Client::Headers Client::note_omissions(Headers headers) const {
  // A command says each thing once, though a wait makes a new client for each round.
  static std::atomic<bool> has_told_of_staleness = false;
  static std::atomic<bool> has_told_of_rebuild = false;
  static std::string last_said;
  for (const auto& [name, value] : headers) {
    if (boost::iequals(name, "Poolbook-Rebuilding")) {
      has_met_rebuild_ = true;
      if (!has_told_of_rebuild.exchange(true))
        spdlog::warn("this leaves out what happened earlier, as {}", printable(value));
    }
    if (boost::iequals(name, "Poolbook-Stale") && !has_told_of_staleness.exchange(true))
      spdlog::warn("this may not be the present: {}", printable(value));
    if (boost::iequals(name, "Poolbook-Unreachable")) {
      std::set<std::string> names;
      unreachable_.merge(boost::split(names, value, [](char c) { return c == ','; }));
    }
    if (boost::iequals(name, absences_header) && std::exchange(last_said, value) != value)
      fmt::print(stderr, "Warning: this answer leaves out unreachable fleets: {}.\n", printable(value));
  }
  return headers;
}

std::string Client::request(const std::string& method, const std::string& target, std::string body) const {
  std::string reply;
  (void)exchange(method, target, std::move(body), [&](std::string_view part) { reply += part; });
  return reply;
}

Client::Headers Client::exchange(const std::string& method, const std::string& target, std::string body,
                                 const Send& on_part) const {
  if (api_) {
    const Request request{.method = method, .target = target, .read_body = [&] { return std::move(body); }};
    const Response response = api_->answer(request);
    if (response.status != 200) throw_refusal(response.status, response.body, location_);
    if (copy_) pass_export_notes_to_bucket();
    send_body(response, on_part);
    return note_omissions(response.headers);
  }
  try {
    const FetchReply reply = fetch({.method = method,
                                    .url = *location_.server + target,
                                    .headers = headers_,
                                    .body = std::move(body),
                                    .ca_file = location_.ca_file.value_or(""),
                                    .on_body = on_part,
                                    .bypass_proxy = location_.is_default});
    if (reply.status != 200) throw_refusal(reply.status, reply.body, location_);
    return note_omissions(reply.headers);
  } catch (const NetworkError& failure) {
    throw NetworkError(fmt::format("no whole answer from {}: {}", *location_.server, failure.what()));
  }
}

}  // namespace poolbook
