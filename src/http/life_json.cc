#include "http/life_json.h"

#include <algorithm>

#include "codec/records.h"

namespace poolbook {
namespace {

std::string_view life_state(const LifeTraces& life, const LifeStory& story) {
  if (is_gone(life, story)) return "gone";
  if (!life.node) return "launching";
  return life.node->last().ready ? "ready" : "notReady";
}

void add_addresses(const auto& trace, std::vector<std::string>& addresses) {
  if (!trace) return;
  for (const auto& revision : trace->revisions) {
    for (const std::string& address : revision.facts.addresses) {
      if (std::ranges::count(addresses, address) == 0) addresses.push_back(address);
    }
  }
}

void write_life_steps(JsonWriter& json, const std::vector<LifeStep>& steps) {
  std::optional<Timestamp> previous;
  for (const LifeStep& step : steps) {
    const HistoryItem& item = step.item;
    json.object([&] {
      json.member("step", name_of(step.kind))
          .member("time", item.time)
          .member("seq", item.seq)
          .member("summary", item.summary);
      json.member("delaySeconds", previous ? std::optional{item.time - *previous} : std::nullopt);
      json.member("actor", step.actor).member("foundAfter", item.found_after);
    });
    previous = item.time;
  }
}

void write_life_end(JsonWriter& json, const LifeEnd& end) {
  json.member("cause", name_of(end.cause)).member("time", end.time).member("summary", end.summary);
  json.member("actor", end.actor).member("cordonedFirst", end.cordoned_first);
  json.array("evidence", [&] {
    for (const HistoryItem& item : end.evidence)
      json.object([&] {
        json.member("seq", item.seq).member("time", item.time).member("summary", item.summary);
        json.member("foundAfter", item.found_after);
      });
  });
}

}  // namespace

bool is_gone(const LifeTraces& life, const LifeStory& story) {
  return life.node ? life.node->end.has_value() : story.end.has_value();
}

void write_life(JsonWriter& json, const LifeTraces& life, const LifeStory& story) {
  const Node node = life.node ? life.node->last() : Node{};
  std::vector<std::string> addresses;
  add_addresses(life.node, addresses);
  add_addresses(life.machine, addresses);
  json.member_or_null("node", node.meta.name).member_or_null("uid", node.meta.uid);
  json.member_or_null("machine", life.machine ? life.machine->last().meta.name : "");
  json.member_or_null("providerID", life.provider_id()).member("addresses", addresses);
  json.member("cluster", life.cluster.text()).member_or_null("pool", life.pool());
  json.member_or_null("zone", node.zone).member_or_null("version", node.version);
  json.member_or_null("instanceType", node.instance_type).member("state", life_state(life, story));
  json.array("steps", [&] { write_life_steps(json, story.steps); });
  story.end ? json.object("end", [&] { write_life_end(json, *story.end); }) : json.member("end", std::nullopt);
}

}  // namespace poolbook
