#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "audit/signer.h"
#include "common/bucket_flag.h"
#include "common/command_line.h"
#include "http/api.h"
#include "ingest/redaction/redactor.h"
#include "recorder/retention.h"
#include "recorder/writer.h"
#include "replica/bucket_copy.h"

namespace poolbook {

// Where a command finds its store: `--data`, `--server` or `--bucket`. Its flags bring `--tz` along.
struct Location {
  std::optional<std::string> data;
  std::optional<std::string> server;
  std::optional<std::string> token_file;  // Without it, POOLBOOK_TOKEN.
  std::optional<std::string> ca_file;
  std::optional<std::string> fleet;  // Until `require` makes it a part of `server`.
  BucketFlag bucket;
  bool is_default = false;  // Nobody named `server`. Any user of this machine could be listening there.

  void add_flags(Command& command);
  // For a command that can do with a copy of a bucket. Returns the flag for that.
  Flag add_flags_with_bucket(Command& command);
  [[nodiscard]] bool is_given() const { return data || server || bucket.url; }
  // Falls back on POOLBOOK_SERVER, and then on the default address of `serve`. Throws UsageError for flags that clash.
  void require();
};

using Query = std::vector<std::pair<std::string, std::optional<std::string>>>;

// A path with those parameters that have a value.
[[nodiscard]] std::string with_query(std::string path, const Query& query);

// A reply with another status than 200.
struct Refusal : HttpError {
  Refusal(int code, const std::string& detail, std::string problem)
      : HttpError(code, detail), body(std::move(problem)) {}
  std::string body;
};

// What a command needs of a store that it opens itself, besides reading it. A command that writes through
// a server says so too, so that its user is told if that is the one at the default address.
struct StoreUse {
  bool writes = false;
  bool signs = false;
  std::optional<std::string> signing_key;
  Timestamp since;  // Of a bucket, earlier events need not be fetched.
};

// The HTTP API, of a server or, in this process, of a store or a copy of a bucket. A refusal is thrown as Refusal,
// but that of a name which fits several things as UsageError.
class Client {
 public:
  using Headers = std::vector<std::pair<std::string, std::string>>;

  explicit Client(Location location, const StoreUse& use = {});

  [[nodiscard]] std::string get(const std::string& target) const { return request("GET", target, ""); }
  [[nodiscard]] std::string post(const std::string& target, std::string body) const {
    return request("POST", target, std::move(body));
  }
  [[nodiscard]] std::string remove(const std::string& target) const { return request("DELETE", target, ""); }
  // Returns the reply's headers. Throws, too, if the reply breaks off.
  [[nodiscard]] Headers stream(const std::string& target, const Send& on_part) const {
    return exchange("GET", target, "", on_part);
  }

  // Returns the fleets that a hub has left out of any answer so far. The user has been warned of them.
  [[nodiscard]] const std::set<std::string>& unreachable() const { return unreachable_; }
  // Returns what the answers so far were drawn from, for a message that something is not there.
  [[nodiscard]] std::string_view searched() const {
    return has_met_rebuild_ ? "the part of the log that is indexed so far" : "the log";
  }

 private:
  // Warns of all that a reply says it leaves out.
  Headers note_omissions(Headers headers) const;
  void open_store(const StoreUse& use);
  void pass_export_notes_to_bucket() const;
  [[nodiscard]] std::string request(const std::string& method, const std::string& target, std::string body) const;
  [[nodiscard]] Headers exchange(const std::string& method, const std::string& target, std::string body,
                                 const Send& on_part) const;

  Location location_;
  mutable std::set<std::string> unreachable_;
  mutable bool has_met_rebuild_ = false;
  std::vector<std::string> headers_{"Content-Type: application/json"};
  std::unique_ptr<Bucket> bucket_;
  std::unique_ptr<BucketCopy> copy_;
  std::optional<Store> store_;
  std::optional<Redactor> redactor_;
  std::optional<Writer> writer_;
  std::optional<RedactingSink> intake_;
  std::optional<Signer> signer_;
  std::optional<Retention> retention_;
  std::optional<Api> api_;
};

}  // namespace poolbook
