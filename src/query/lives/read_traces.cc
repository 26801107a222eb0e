#include "query/lives/read_traces.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/aliases.h"
#include "store/index/history_index.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

Sighting sighting_at(const ReadSnapshot& snapshot, LogReader& log, Sequence seq) {
  if (seq <= snapshot.floor().seq) return {seq, snapshot.floor().clock};
  // What a deadline changes is noted under the event after it, which an excerpt may leave out.
  const Envelope envelope = log.record(holds_event(snapshot, seq) ? seq : log.following(seq)).envelope;
  return {seq, envelope.time, envelope.found_after};
}

// What tells apart the objects that have had one name.
std::string incarnation_of(const Member& member) { return member.pool + ' ' + format_time(member.listed_at); }
std::string incarnation_of(const auto& object) { return object.meta.uid; }

template <class T>
std::vector<Trace<T>> read_traces(const ReadSnapshot& snapshot, const Named& named) {
  std::vector<Trace<T>> traces;
  if (named.table != table_of<T>()) return traces;
  LogReader log{snapshot};
  std::optional<std::string> open_under;  // The owner of the last trace, while that has not ended.
  for (StoredRevision& revision : read_revisions(snapshot, named)) {
    const Sighting seen = sighting_at(snapshot, log, revision.seq);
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
  return traces;
}

// Reads the traces of each name once, and hands them out by instance. A name that is used again can stand for several.
class TraceReader {
 public:
  explicit TraceReader(const ReadSnapshot& snapshot) : snapshot_(snapshot) {}

  // The keys are the aliases of provider IDs. Traces without a provider ID are under the empty key.
  std::map<std::string, InstanceTraces>& by_instance(const Named& named) {
    const auto [found, is_new] = read_.try_emplace(named);
    if (is_new) {
      add(named, &InstanceTraces::nodes, found->second);
      add(named, &InstanceTraces::machines, found->second);
      add(named, &InstanceTraces::members, found->second);
    }
    return found->second;
  }

  // Returns all that has stood for the instance, under any name. Each instance can be taken once.
  InstanceTraces take(const ClusterId& cluster, const std::string& instance) {
    InstanceTraces all;
    for (const Alias& alias : find_aliases(snapshot_, instance)) {
      if (alias.of.cluster != cluster || alias.text != instance) continue;
      InstanceTraces& some = by_instance(alias.of)[instance];
      std::ranges::move(some.nodes, std::back_inserter(all.nodes));
      std::ranges::move(some.machines, std::back_inserter(all.machines));
      std::ranges::move(some.members, std::back_inserter(all.members));
    }
    return all;
  }

 private:
  template <class T>
  void add(const Named& named, std::vector<Trace<T>> InstanceTraces::* list,
           std::map<std::string, InstanceTraces>& to) {
    for (Trace<T>& trace : read_traces<T>(snapshot_, named)) {
      InstanceTraces& of_instance = to[alias_for(trace.last().provider_id)];
      (of_instance.*list).push_back(std::move(trace));
    }
  }

  const ReadSnapshot& snapshot_;
  std::map<Named, std::map<std::string, InstanceTraces>> read_;
};

}  // namespace

std::vector<LifeTraces> find_life_traces(const ReadSnapshot& snapshot, std::string_view asked,
                                         const std::function<bool(const Named&)>& wanted) {
  std::vector<LifeTraces> lives;
  const auto add_lives = [&](const ClusterId& cluster, InstanceTraces traces) {
    for (LifeTraces& life : join_traces(cluster, std::move(traces))) {
      if (life.is_called(asked)) lives.push_back(std::move(life));
    }
  };
  std::set<Named> named;
  for (const Alias& alias : find_aliases(snapshot, asked)) {
    if (wanted(alias.of)) named.insert(alias.of);
  }
  std::set<std::pair<ClusterId, std::string>> instances;  // With their clusters.
  TraceReader reader{snapshot};
  for (const Named& each : named) {
    for (auto& [instance, traces] : reader.by_instance(each)) {
      if (instance.empty()) {
        add_lives(each.cluster, std::move(traces));  // Without a provider ID, nothing else is part of the same life.
      } else {
        instances.emplace(each.cluster, instance);
      }
    }
  }
  for (const auto& [cluster, instance] : instances) add_lives(cluster, reader.take(cluster, instance));
  return lives;
}

std::vector<HistoryItem> read_verdicts(const ReadSnapshot& snapshot, const ClusterId& cluster,
                                       const Trace<Machine>& machine) {
  const Meta& meta = machine.last().meta;
  LogReader log{snapshot};
  // The revisions say when to look, so that the rest of a check's history is not read.
  std::map<std::pair<Timestamp, std::string>, HistoryItem> verdicts;
  for (const StoredRevision& revision : read_revisions(snapshot, {cluster, table_of<UnhealthyTarget>(), meta.name})) {
    if (revision.seq <= snapshot.floor().seq) continue;
    const Window window{sighting_at(snapshot, log, {revision.seq.value - 1}).time,
                        sighting_at(snapshot, log, revision.seq).time + Duration{1}};
    const QualifiedName check{cluster.ns, revision.owner};
    for (HistoryItem& item : read_history(snapshot, check, window, {.limit = SIZE_MAX}).items) {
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
