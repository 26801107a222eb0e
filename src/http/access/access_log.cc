#include "http/access/access_log.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "codec/inputs.h"
#include "codec/json_writer.h"

namespace poolbook {
namespace {

constexpr std::size_t max_tallies = 1000;
constexpr std::size_t max_tallied_addresses = 16;
constexpr std::size_t max_unwritten_records = 1000;  // Further exports are only counted.
constexpr const char* other_callers = "(others)";

// An event is identified by its time and its data, so one that is written again after a fault is stored once.
Input access_input(EventType type, Timestamp time, const std::string& json) {
  return *make_input({.occurred_at = time, .type = type, .source = "poolbook"}, json, Arrival::timed);
}

}  // namespace

Input export_input(const ExportRecord& record) {
  return access_input(EventType::access_export, record.time, export_record_json(record));
}

AccessLog::AccessLog(std::filesystem::path store, Sink& sink, Duration interval)
    : store_(std::move(store)), sink_(sink) {
  flush();
  thread_ = std::jthread{[this, interval](const std::stop_token& stop) {
    std::mutex sleeping;
    std::unique_lock lock{sleeping};
    std::condition_variable_any wake;
    while (!wake.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) flush();
  }};
}

AccessLog::~AccessLog() {
  thread_ = {};
  flush();
  for (const auto& [key, tally] : tallies_) unwritten_.emplace_back(input_of(key, tally));
  for (const Item& item : unwritten_) {
    const Event& event = std::get<Input>(item).event;
    spdlog::error("not on record: {} {}", name_of(event.envelope.type), printable(*event.data));
  }
}

void AccessLog::log_export(const ExportRecord& record) {
  std::unique_lock lock{mutex_};
  if (unwritten_.size() >= max_unwritten_records) {
    count(EventType::access_read, {.operation = record.operation, .caller = record.caller, .address = record.address});
    return;
  }
  lock.unlock();
  write({export_input(record)});
}

void AccessLog::count_read(const Visit& visit) {
  const std::scoped_lock lock{mutex_};
  count(EventType::access_read, visit);
}

void AccessLog::count_refusal(const Visit& visit, int status) {
  const std::scoped_lock lock{mutex_};
  ++count(EventType::access_refused, visit).statuses[std::to_string(status)];
}

AccessLog::Tally& AccessLog::count(EventType type, const Visit& visit) {
  TallyKey key{type, visit.caller.via, visit.caller.name};
  if (tallies_.size() >= max_tallies && !tallies_.contains(key)) std::get<std::string>(key) = other_callers;
  Tally& tally = tallies_[key];
  tally.last = wall_time();
  if (tally.count++ == 0) tally.first = tally.last;
  ++tally.operations[visit.operation];
  if (tally.addresses.size() < max_tallied_addresses) tally.addresses.insert(visit.address);
  return tally;
}

Input AccessLog::input_of(const TallyKey& key, const Tally& tally) {
  return access_input(std::get<EventType>(key), tally.last, json_object([&](JsonWriter& json) {
                        json.member_or_null("caller", std::get<std::string>(key));
                        json.member("via", name_of(std::get<Caller::Via>(key)));
                        json.member("addresses", tally.addresses);
                        json.member("first", tally.first).member("last", tally.last).member("count", tally.count);
                        json.map("operations", tally.operations);
                        if (!tally.statuses.empty()) json.map("statuses", tally.statuses);
                      }));
}

bool AccessLog::write(std::vector<Item> more) {
  std::unique_lock lock{mutex_};
  std::vector<Item> items = std::exchange(unwritten_, {});
  lock.unlock();
  std::ranges::move(more, std::back_inserter(items));
  try {
    if (!items.empty()) sink_.store({.items = items});
    return true;
  } catch (const StoreError& fault) {
    spdlog::warn("{} records of access are kept until the log can be written: {}", items.size(), fault.what());
    lock.lock();
    std::ranges::move(items, std::back_inserter(unwritten_));
    return false;
  }
}

void AccessLog::flush() try {
  if (!write({})) return;  // The sums go on growing, which takes no room.
  take_export_notes(store_, [&](const ExportRecord& record) { sink_.store({.items = {export_input(record)}}); });
  std::unique_lock lock{mutex_};
  std::vector<Item> sums;
  for (const auto& [key, tally] : std::exchange(tallies_, {})) sums.emplace_back(input_of(key, tally));
  lock.unlock();
  write(std::move(sums));
} catch (const std::exception& fault) {
  spdlog::warn("cannot log who had access yet: {}", fault.what());
}

}  // namespace poolbook
