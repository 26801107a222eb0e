#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "codec/json_writer.h"
#include "http/access/caller.h"
#include "http/message.h"
#include "query/event_query.h"
#include "query/moment.h"
#include "store/paging.h"

namespace poolbook {

class Monitor;
class Replica;
class Retention;
class Signer;
class Writer;
struct Eraser;
struct WriterHealth;

// What routes work on.
struct Service {
  Store& store;
  Writer* writer = nullptr;        // Null where the store is only read, and with a bucket.
  Replica* replica = nullptr;      // Null without a bucket.
  Signer* signer = nullptr;        // Null where nothing is signed.
  Retention* retention = nullptr;  // Null where the store is only read.
  Sink* intake = nullptr;          // The way to the writer for what senders send, if not straight.
  const Eraser* eraser = nullptr;  // Null but in a server.
  Monitor* monitor = nullptr;      // Null but in a server.

  // Unset unless this process is the writer now.
  [[nodiscard]] std::optional<WriterHealth> writer_health() const;
  // The store as it stands, with what this process knows of why that may not be the present.
  [[nodiscard]] ReadSnapshot read() const;
};

// One request that has found its route. Every accessor throws InputError for a value of the wrong form.
struct Call {
  const Service& service;
  const Request& request;
  Labels path;   // The values of the route's {placeholders}.
  Labels query;  // Decoded. It holds only parameters that the route declares.
  ReadSnapshot reading;
  Visibility visible;  // What the caller may see.
  Caller caller;
  Timestamp now = wall_time();

  // From the path's {namespace} and {name}.
  [[nodiscard]] QualifiedName name() const { return {path.at("namespace"), path.at("name")}; }
  [[nodiscard]] PoolId pool() const { return {path.at("namespace"), path.at("name")}; }
  [[nodiscard]] ClusterId cluster() const { return {path.at("namespace"), path.at("name")}; }

  [[nodiscard]] std::optional<std::string> text(std::string_view parameter) const;
  [[nodiscard]] bool flag(std::string_view parameter) const;
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view parameter) const;
  [[nodiscard]] std::optional<std::string> one_of(std::string_view parameter,
                                                  const std::vector<std::string_view>& choices) const;
  // Returns a PoolId or a ClusterId, which is empty if the parameter is not given.
  template <class Id>
  [[nodiscard]] Id id(std::string_view parameter) const {
    const std::optional<std::string> value = text(parameter);
    return value ? Id::parse(*value) : Id{};
  }
  [[nodiscard]] std::optional<Timestamp> time(std::string_view parameter) const;

  // From `from` and `to`. Throws PrunedError if either is given and lies in pruned time.
  [[nodiscard]] Window window() const;
  // Throws a 409 as HttpError if the log has no such event yet.
  [[nodiscard]] Sequence resumed_after(std::uint64_t seq) const;
  // From the window, `after`, `type`, `pool` and `cluster`, within what the caller may see.
  [[nodiscard]] EventFilter event_filter() const;
  // From `at` or `seq`; by default the head of the log.
  [[nodiscard]] Moment moment() const;
  // From `limit`, `cursor` and `order`. A cursor of fewer than `least_cursor_bytes` is refused.
  [[nodiscard]] PageRequest page(std::size_t least_cursor_bytes = 8) const;

  // Whether the caller may see this cluster, and `namespace=` and `cluster=`, which may be bare, let it through.
  [[nodiscard]] bool wants_cluster(const ClusterId& cluster) const;
};

// Throws InputError, naming `what`.
[[nodiscard]] std::uint64_t parse_number(std::string_view text, std::string_view what);

// Throws InputError, naming the choices.
void check_one_of(std::string_view parameter, std::string_view value, const std::vector<std::string_view>& choices);

void write_next(JsonWriter& json, const std::optional<std::string>& next);

[[nodiscard]] Response json_reply(const std::function<void(JsonWriter&)>& write_members);

// `{"items": [...], "next": ...}`, with each item's members from `write_item`.
template <class T>
[[nodiscard]] Response list_reply(const Page<T>& page, const auto& write_item) {
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const T& item : page.items) json.object([&] { write_item(json, item); });
    });
    write_next(json, page.next);
  });
}

// One page of items that are all at hand, each under a key that orders it.
template <class T>
[[nodiscard]] Page<T> page_of(std::map<std::string, T> items, const PageRequest& request) {
  Page<T> page;
  while (!items.empty()) {
    auto item = items.extract(request.descending ? std::prev(items.end()) : items.begin());
    const bool before_start =
        request.start && (request.descending ? item.key() > *request.start : item.key() < *request.start);
    if (!before_start && !page.add(request, item.key(), std::move(item.mapped()))) break;
  }
  return page;
}

}  // namespace poolbook
