#include "query/lives/read_traces.h"

#include <set>

#include "model/aliases.h"
#include "store/index/history_index.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

Sighting sighting_at(const ReadSnapshot& reading, LogReader& log, Sequence seq) {
  if (seq <= reading.floor().seq) return {seq, reading.floor().clock};
  // What a deadline changes is noted under the event after it, which an excerpt may leave out.
  const Envelope envelope = log.record(holds_event(reading, seq) ? seq : log.following(seq)).envelope;
  return {seq, envelope.time, envelope.found_after};
}

// What tells apart the objects that have had one name.
std::string incarnation_of(const Member& member) { return member.pool + ' ' + format_time(member.listed_at); }
std::string incarnation_of(const auto& object) { return object.meta.uid; }

template <class T>
void add_traces(const ReadSnapshot& reading, const Named& named, std::vector<Trace<T>>& traces) {
  if (named.table != table_of<T>()) return;
  LogReader log{reading};
  std::optional<std::string> open_under;  // The owner of the last trace, while that has not ended.
  for (StoredRevision& revision : read_revisions(reading, named)) {
    const Sighting seen = sighting_at(reading, log, revision.seq);
    T* facts = revision.entry ? &std::get<T>(*revision.entry) : nullptr;
    if (open_under == revision.owner &&
        (facts == nullptr || incarnation_of(*facts) != incarnation_of(traces.back().last()))) {
      traces.back().end = seen;
      open_under.reset();
    }
    if (facts == nullptr) continue;
    if (std::exchange(open_under, revision.owner) != revision.owner) traces.emplace_back();
    traces.back().revisions.push_back({seen, std::move(*facts)});
  }
}

void add_traces(const ReadSnapshot& reading, const Named& named, InstanceTraces& traces) {
  add_traces(reading, named, traces.nodes);
  add_traces(reading, named, traces.machines);
  add_traces(reading, named, traces.members);
}

void for_each_list(InstanceTraces& traces, const auto& visit) {
  visit(traces.nodes);
  visit(traces.machines);
  visit(traces.members);
}

// Names are used again, so each of those that the index leads to can also have stood for other instances.
void keep_only(std::string_view instance, InstanceTraces& traces) {
  for_each_list(traces, [&](auto& list) {
    std::erase_if(list, [&](const auto& trace) { return alias_for(trace.last().provider_id) != instance; });
  });
}

InstanceTraces traces_of_instance(const ReadSnapshot& reading, const ClusterId& cluster, const std::string& instance) {
  InstanceTraces traces;
  for (const Alias& alias : find_aliases(reading, instance)) {
    if (alias.of.cluster == cluster && alias.text == instance) add_traces(reading, alias.of, traces);
  }
  keep_only(instance, traces);
  return traces;
}

}  // namespace

std::vector<LifeTraces> find_life_traces(const ReadSnapshot& reading, std::string_view asked,
                                         const std::function<bool(const Named&)>& wanted) {
  std::vector<LifeTraces> lives;
  const auto add_lives = [&](const ClusterId& cluster, InstanceTraces traces) {
    for (LifeTraces& life : join_traces(cluster, std::move(traces))) {
      if (life.is_called(asked)) lives.push_back(std::move(life));
    }
  };
  std::set<Named> named;
  for (const Alias& alias : find_aliases(reading, asked)) {
    if (wanted(alias.of)) named.insert(alias.of);
  }
  std::set<std::pair<ClusterId, std::string>> instances;  // With their clusters.
  for (const Named& each : named) {
    InstanceTraces traces;
    add_traces(reading, each, traces);
    for_each_list(traces, [&](const auto& list) {
      for (const auto& trace : list) instances.emplace(each.cluster, alias_for(trace.last().provider_id));
    });
    keep_only("", traces);  // Without a provider ID, nothing else is part of its life.
    add_lives(each.cluster, std::move(traces));
  }
  for (const auto& [cluster, instance] : instances) {
    if (!instance.empty()) add_lives(cluster, traces_of_instance(reading, cluster, instance));
  }
  return lives;
}

std::vector<HistoryItem> read_verdicts(const ReadSnapshot& reading, const ClusterId& cluster,
                                       const Trace<Machine>& machine) {
  const Meta& meta = machine.last().meta;
  LogReader log{reading};
  // The revisions say when to look, so that the rest of a check's history is not read.
  std::map<std::pair<Timestamp, std::string>, HistoryItem> verdicts;
  for (const StoredRevision& revision : read_revisions(reading, {cluster, table_of<UnhealthyTarget>(), meta.name})) {
    if (revision.seq <= reading.floor().seq) continue;
    const Window window{sighting_at(reading, log, {revision.seq.value - 1}).time,
                        sighting_at(reading, log, revision.seq).time + Duration{1}};
    const QualifiedName check{cluster.ns, revision.owner};
    for (HistoryItem& item : read_history(reading, check, window, {.limit = SIZE_MAX}).items) {
      const bool is_verdict =
          item.type == HistoryType::machine_unhealthy || item.type == HistoryType::machine_recovered;
      if (item.subject.name != meta.name || item.subject.uid != meta.uid || !is_verdict) continue;
      const std::pair key{item.time, item.summary};
      verdicts.emplace(key, std::move(item));
    }
  }
  std::vector<HistoryItem> items;
  items.reserve(verdicts.size());
  for (auto& [key, item] : verdicts) items.push_back(std::move(item));
  return items;
}

}  // namespace poolbook
