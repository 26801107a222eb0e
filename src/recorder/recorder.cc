#include "recorder/recorder.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "codec/cloud_groups.h"
#include "codec/edits.h"
#include "codec/inputs.h"
#include "codec/records.h"
#include "model/watch_cursor.h"
#include "projections/settings.h"
#include "recorder/blindness.h"
#include "recorder/identity.h"
#include "recorder/version_order.h"
#include "store/index/silences.h"

namespace poolbook {
namespace {

constexpr std::chrono::hours longest_unconfirmed_jump{1};
constexpr std::chrono::hours longest_lead_over_watch{1};  // A stalled watch is noticed well within it.
constexpr const char* own_source = "poolbook";

// Settings and coverage can change and change back within one moment, and the second change is no duplicate.
bool changes_settings_or_coverage(const Change& change, const State& state) {
  if (const auto* settings = std::get_if<SettingsRecord>(&change)) {
    const auto* known = state.scope(fleet_scope).find<SettingsRecord>();
    return known == nullptr || *known != *settings;
  }
  const auto* coverage = std::get_if<Coverage>(&change);
  return coverage != nullptr && coverage->covered != state.is_covered(coverage->source.text());
}

bool is_dated_up_to(const Input& input, Head floor) {
  const Envelope& envelope = input.event.envelope;
  return floor.seq != Sequence{} && moves_clock(envelope.type) && !is_live(input.arrival) &&
         envelope.time <= floor.clock;
}

// What is built is measured between items. Only a pool can build too much by itself: a Member and its history for
// each ID.
std::size_t bytes_to_record(const Item& item) {
  constexpr std::size_t bytes_for_member = 4096;
  const Version* version = version_in(item);
  const auto* pool = version != nullptr ? std::get_if<Pool>(&version->facts) : nullptr;
  return pool != nullptr ? pool->provider_ids.size() * bytes_for_member : 0;
}

}  // namespace

Recorder::Recorder(Store& store, Labels settings, std::set<std::string> watched)
    : appender_(store),
      unlogged_settings_(std::move(settings)),
      unreadable_(appender_.committed().cursor(unreadable_objects_cursor)),
      live_sources_(read_live_sources(appender_.committed())),
      watched_sources_(std::move(watched)) {
  // The ticks go on where those of the recorder before left off.
  has_been_live_ =
      !watched_sources_.empty() && (!live_sources_.empty() || wall_time() - clock() <= longest_unconfirmed_jump);
  std::erase_if(watched_sources_,
                [&](const std::string& source) { return appender_.state().coverage(source) == nullptr; });
  if (appender_.head().seq != Sequence{}) log_settings(clock());
}

Receipt Recorder::record(Submission submission, Timestamp received_at) {
  if (submission.refuse_if_all_late) refuse_if_all_late(submission);
  Receipt receipt{.ignored = submission.ignored};
  const std::size_t built_before = submission.hold_built ? appender_.built_bytes() : 0;
  const auto hold_built = [&](std::size_t expected) {
    if (!submission.hold_built) return;
    const std::size_t built = appender_.built_bytes() - built_before;
    try {
      submission.hold_built(built + expected);
    } catch (const std::exception&) {
      throw Outgrown{std::current_exception()};
    }
  };
  for (Item& item : submission.items) {
    hold_built(bytes_to_record(item));
    if (const auto* cursor = std::get_if<Cursor>(&item)) appender_.set_cursor(*cursor);
    if (const auto* list = std::get_if<CompleteList>(&item)) record_complete_list(*list, received_at, receipt);
    auto* input = std::get_if<Input>(&item);
    if (input == nullptr) continue;
    Envelope& envelope = input->event.envelope;
    if (is_live(input->arrival) && class_of(envelope.type) != EventClass::evidence) {
      envelope.occurred_at = received_at;
      envelope.time = time_of_live(*input, received_at);
      if (is_resumed(envelope)) envelope.found_after = gap_start(envelope.source);
    }
    if (is_live(input->arrival) && std::holds_alternative<Coverage>(input->change)) {
      record_live_coverage(std::move(*input));
    } else {
      record_input(std::move(*input), receipt);
    }
  }
  if (const auto text = unreadable_.take_text_if_changed()) appender_.set_cursor({unreadable_objects_cursor, *text});
  hold_built(0);
  receipt.last_seq = appender_.head().seq;
  return receipt;
}

// A source that cannot be reached has not confirmed the time either, and a wrong clock may be the very cause: with it,
// certificates and signatures are refused. So such a complaint alone does not take the log's clock far.
Timestamp Recorder::time_of_live(const Input& input, Timestamp received_at) const {
  const bool is_unconfirmed = input.event.envelope.type == EventType::coverage_lost && live_sources_.empty();
  const bool leaps = clock() != Timestamp{} && received_at - clock() > longest_unconfirmed_jump;
  return is_unconfirmed && leaps ? clock() : std::max(received_at, clock());
}

void Recorder::refuse_if_all_late(const Submission& submission) {
  std::size_t late = 0;
  for (const Item& item : submission.items) {
    const auto* input = std::get_if<Input>(&item);
    if (input == nullptr || !std::holds_alternative<Version>(input->change)) continue;
    if (is_of_pruned_time(*input)) continue;
    const bool is_new = !is_duplicate(*input, *identity_of(input->event, input->change));
    // A known line that reaches the clock before any late one shows an import that is being finished.
    if (input->event.envelope.time >= clock() && (is_new || late == 0)) return;
    late += is_new ? 1 : 0;
  }
  if (late == 0) return;
  throw AllLateError(
      fmt::format("all {} new versions are from before the store's clock, {}", late, format_time(clock())));
}

// An input from before the floor cannot be checked for being a duplicate, and could bring back a deleted object.
bool Recorder::is_of_pruned_time(const Input& input) const {
  const ReadSnapshot& snapshot = appender_.committed();
  return is_dated_up_to(input, snapshot.floor()) &&
         (!snapshot.rebuild() || is_dated_up_to(input, snapshot.without_interim().floor()));
}

// The interim indexes know no object that was deleted before their floor, so a late line could bring one back.
void Recorder::refuse_if_past_is_needed(const Submission& submission) {
  const ReadSnapshot& snapshot = appender_.committed();
  if (!snapshot.rebuild()) return;
  for (const Item& item : submission.items) {
    const Version* version = version_in(item);
    if (version == nullptr) continue;
    const auto& input = std::get<Input>(item);
    if (!is_dated_up_to(input, snapshot.floor()) || is_of_pruned_time(input) ||
        appender_.last_version(version->id) != nullptr || is_logged(input, *identity_of(input.event, input.change)))
      continue;
    throw NotIndexedError(fmt::format("{}. A line of {} {} is dated before that, so send this again once it has ended",
                                      snapshot.rebuild()->text(), printable(version->id.kind),
                                      printable(version->id.name)));
  }
}

bool Recorder::is_logged(const Input& input, const Identity& identity) {
  if (appender_.has(identity)) return true;
  const auto* version = std::get_if<Version>(&input.change);
  return appender_.committed().rebuild() && version != nullptr && is_numbered(*version) &&
         appender_.has(identity_in_format1(input.event.envelope, *version));
}

bool Recorder::is_duplicate(const Input& input, const Identity& identity) {
  if (is_logged(input, identity)) {
    if (confirms_outdated(input)) return false;
    return input.event.envelope.time < clock() || !changes_settings_or_coverage(input.change, appender_.state());
  }
  const auto* version = std::get_if<Version>(&input.change);
  if (version == nullptr || is_numbered(*version)) return false;
  const Timestamp time = input.event.envelope.time;
  const LastVersion* last = appender_.last_version(version->id);
  if (last == nullptr) return false;
  const Data then = time < last->occurred_at ? appender_.data_at(version->id, time)
                    : last->deleted          ? nullptr
                                             : last->stored.data;
  return version->deleted ? !then : then && *then == *input.event.data;
}

void Recorder::record_input(Input input, Receipt& receipt) {
  Envelope& envelope = input.event.envelope;
  if (is_of_pruned_time(input)) {
    ++receipt.ignored;
    return;
  }
  Identity identity = *identity_of(input.event, input.change);
  if (input.arrival == Arrival::listed ? !classify_listed(input, receipt) : is_duplicate(input, identity)) {
    // What equalled the state at its time may no longer when that moment is over and it is sent again.
    if (!is_live(input.arrival) && !appender_.has(identity)) appender_.note_identity(std::move(identity));
    // The log may have come by it in another way, as from an export.
    if (input.arrival == Arrival::listed) note_readability(input);
    ++receipt.duplicates;
    return;
  }
  // An export's own settings stand first, and those given here then change them.
  const bool brings_settings = envelope.type == EventType::settings_changed;
  const bool is_timed = moves_clock(envelope.type) ||
                        (input.arrival == Arrival::exported && class_of(envelope.type) == EventClass::service);
  const auto* version = std::get_if<Version>(&input.change);
  if (version != nullptr) {
    envelope.late = envelope.late || envelope.time < clock();
    envelope.superseded = envelope.superseded || is_superseded(input, receipt);
    if (!version->flaw.empty()) {
      spdlog::warn("no rule can read {} {}: {}", printable(version->id.kind), printable(version->id.name),
                   version->flaw);
    }
  }
  envelope.imported = moves_clock(envelope.type) && !is_live(input.arrival);
  envelope.time = is_timed ? std::max(envelope.time, clock()) : clock();
  ++receipt.accepted;
  receipt.late += envelope.late ? 1 : 0;

  const bool covers = version != nullptr && !is_live(input.arrival) && !input.more_follows &&
                      !is_cloud_source(envelope.source) && !is_long_delayed(envelope);
  const auto [source, arrival, time] = std::tuple{envelope.source, input.arrival, envelope.time};
  if (!brings_settings) log_settings(time);
  std::optional<Input> in_doubt;
  if (version != nullptr && !envelope.superseded && (!version->flaw.empty() || unreadable_.contains(version->id)))
    in_doubt = input;
  appender_.append(std::move(input), std::move(identity));
  if (in_doubt) note_readability(*in_doubt);
  if (covers) cover_by_timed_lines(source, arrival, time);
  if (brings_settings) log_settings(time);
}

bool Recorder::is_superseded(const Input& input, Receipt& receipt) {
  const Envelope& envelope = input.event.envelope;
  const auto& version = std::get<Version>(input.change);
  // A watch and an export are in the cluster's own order, in which a restore of etcd can take a resourceVersion back.
  const bool is_in_order = input.arrival != Arrival::timed && !envelope.late;
  if (is_in_order && !version.deleted) return false;
  if (!is_in_order && precedes_watch(input)) return true;
  const LastVersion* last = appender_.last_version(version.id);
  if (last == nullptr) return is_outdated_first_sight(input);
  if (!version.deleted || last->deleted || version.uid.empty() || last->uid.empty() || version.uid == last->uid)
    return !is_in_order && is_older(input, *last);
  // It deletes another object than the one that has this name. Only if that came later must this one be gone too.
  if (life_of(input, *last) != WhichLife::later) return true;
  record_missed_deletion(version.id, envelope.time, is_live(input.arrival), envelope.sender, receipt);
  return false;
}

// A watch that has caught up knows every object of its kind, and so also that any other does not exist.
const Coverage* Recorder::watch_of(const ObjectId& id) const {
  const Coverage* coverage = appender_.state().coverage(id.source);
  if (coverage == nullptr || coverage->via != Coverage::Via::watch || !coverage->ever_covered) return nullptr;
  const auto is_watched_in = [&](std::string_view ns) {
    return !appender_.committed().cursor(watch_cursor_key(id.source, id.group, id.kind, ns)).empty();
  };
  return is_watched_in("") || is_watched_in(id.ns) ? coverage : nullptr;
}

bool Recorder::precedes_watch(const Input& input) const {
  const Coverage* watch = watch_of(std::get<Version>(input.change).id);
  return watch != nullptr && input.event.envelope.time < watch->since;
}

// Whether a line of an object that the log has never held is so old that the object would have been seen since.
bool Recorder::is_outdated_first_sight(const Input& input) {
  const auto& version = std::get<Version>(input.change);
  const Timestamp time = input.event.envelope.time;
  if (input.arrival != Arrival::timed || time + longest_lead_over_watch >= clock()) return false;
  if (const Coverage* watch = watch_of(version.id); watch != nullptr && watch->covered) return true;
  // Only its own cluster counts: the recording of another can be filled in at any time.
  return std::ranges::any_of(witnesses_of(version, appender_.state()), [&](const ObjectId& id) {
    const LastVersion* witness = appender_.last_version(id);
    return witness != nullptr && time + longest_delay < witness->occurred_at;
  });
}

// Whether the input shows that an object exists of which the log has only superseded lines. It may repeat one of them.
bool Recorder::confirms_outdated(const Input& input) {
  const auto* version = std::get_if<Version>(&input.change);
  const Envelope& envelope = input.event.envelope;
  // To interim indexes, an object that was deleted before their floor looks the same.
  if (appender_.committed().rebuild() && !is_live(input.arrival)) return false;
  return version != nullptr && !version->deleted && input.arrival != Arrival::exported &&
         envelope.time + longest_lead_over_watch >= clock() && appender_.last_version(version->id) == nullptr &&
         (is_live(input.arrival) || !precedes_watch(input));
}

// A list shows the present, so it is held against the last version only: after a restore of etcd it can go back.
bool Recorder::classify_listed(Input& input, Receipt& receipt) {
  Envelope& envelope = input.event.envelope;
  const auto& version = std::get<Version>(input.change);
  const LastVersion* last = appender_.last_version(version.id);
  const bool exists = last != nullptr && !last->deleted;
  const bool is_same_object = exists && last->uid == version.uid;
  if (is_same_object && last->resource_version == version.resource_version) return false;
  if (exists && !is_same_object) record_missed_deletion(version.id, envelope.time, true, envelope.sender, receipt);
  envelope.type = is_same_object ? EventType::object_modified : EventType::object_added;
  envelope.found_after = gap_start(envelope.source);
  return true;
}

void Recorder::record_complete_list(const CompleteList& list, Timestamp received_at, Receipt& receipt) {
  const bool is_cloud = is_cloud_source(list.source);
  std::vector<ObjectId> absent;
  const std::string scopes =
      is_cloud ? fmt::format("{}{}", presence_scope_prefix, list.source.substr(0, list.source.find(':') + 1))
               : presence_scope({.source = list.source, .group = list.group, .kind = list.kind});
  for (const auto& [name, scope] : appender_.state().scopes_starting(scopes)) {
    for (const auto& [key, presence] : scope.all<Presence>()) {
      const ObjectId& id = presence.id;
      const bool counted =
          source_includes(list.source, id.source) && id.kind == list.kind && list.ns.value_or(id.ns) == id.ns;
      if (counted && !list.names.contains({is_cloud ? id.source : id.ns, id.name})) absent.push_back(id);
    }
  }
  const Timestamp time = list.time.value_or(received_at);
  for (const ObjectId& id : absent) {
    // An old list says nothing of what came after it.
    if (!list.time || appender_.last_version(id)->occurred_at < time)
      record_missed_deletion(id, time, !list.time, list.sender, receipt);
  }
  if (list.time) cover_by_timed_lines(list.source, Arrival::timed, std::max(time, clock()));
}

void Recorder::record_missed_deletion(const ObjectId& id, Timestamp time, bool is_live, const std::string& sender,
                                      Receipt& receipt) {
  const bool is_cloud = is_cloud_source(id.source);
  const Envelope envelope{.time = std::max(time, clock()),
                          .occurred_at = time,
                          .type = is_cloud ? EventType::cloud_state : EventType::object_deleted,
                          .source = id.source,
                          .sender = sender,
                          .late = !is_live && time < clock(),
                          .found_after = is_live ? gap_start(id.source) : std::nullopt,
                          .imported = !is_live};
  const Input deletion = *make_input(
      envelope, is_cloud ? gone_group_json(id.name) : *appender_.last_version(id)->stored.data, Arrival::timed);
  append(deletion);
  note_readability(deletion);
  ++receipt.accepted;
  receipt.late += envelope.late ? 1 : 0;
}

std::optional<Timestamp> Recorder::gap_start(const std::string& source) const {
  const Coverage* coverage = appender_.state().coverage(source);
  if (coverage == nullptr || coverage->covered || !coverage->ever_covered) return std::nullopt;
  return coverage->since;
}

void Recorder::cover_by_timed_lines(const std::string& source, Arrival arrival, Timestamp time) {
  const Coverage* known = appender_.state().coverage(source);
  if (known != nullptr && (known->covered || arrival == Arrival::exported || watched_sources_.contains(source))) return;
  const Coverage coverage = as_far_as_readable({.source = SourceId::from_text(source), .covered = true});
  if (known == nullptr || coverage.covered || !UnreadableObjects::is_reason(known->reason))
    append_coverage(coverage, time);
}

// Opens or ends the gaps of the clusters that rest on this version, which is in the log.
void Recorder::note_readability(const Input& input) {
  const auto clusters = unreadable_.note(std::get<Version>(input.change), *input.event.data, appender_.state());
  if (input.arrival == Arrival::exported) return;  // An export brings its own gaps.
  for (const std::string& cluster : clusters) {
    const Coverage* known = appender_.state().coverage(cluster);
    if (known == nullptr) continue;
    const bool is_by_lines =
        known->via == Coverage::Via::timed_lines && !watched_sources_.contains(std::string{management_source});
    const bool is_followed = known->covered || live_sources_.contains(cluster) ||
                             (is_by_lines && UnreadableObjects::is_reason(known->reason));
    const Coverage coverage =
        as_far_as_readable({.source = SourceId::from_text(cluster), .covered = true, .via = known->via});
    if (is_followed && std::tie(coverage.covered, coverage.reason) != std::tie(known->covered, known->reason))
      append_coverage(coverage, std::max(input.event.envelope.time, clock()));
  }
}

Coverage Recorder::as_far_as_readable(Coverage coverage) const {
  std::optional<std::string> reason = unreadable_.reason(coverage.source.text());
  if (!coverage.covered || !reason) return coverage;
  coverage.covered = false;
  coverage.reason = std::move(*reason);
  return coverage;
}

void Recorder::record_live_coverage(Input input) {
  const bool is_followed = std::get<Coverage>(input.change).covered;
  const Coverage coverage = as_far_as_readable(std::get<Coverage>(input.change));
  const bool is_first_cluster =
      !coverage.source.cluster().empty() && std::ranges::all_of(watched_sources_, is_cloud_source);
  if (watched_sources_.insert(coverage.source.text()).second && (coverage.source.is_management() || is_first_cluster)) {
    // The clock is about to jump to the present, and an imported recording does not reach that far.
    std::vector<std::string> recorded;
    for (const auto& [name, scope] : appender_.state().scopes()) {
      for (const auto& [source, known] : scope.all<Coverage>()) {
        if (known.covered && !live_sources_.contains(source)) recorded.push_back(source);
      }
    }
    for (const std::string& source : recorded)
      append_coverage({.source = SourceId::from_text(source), .reason = "the recording ended"}, clock());
  }
  const Coverage* known = appender_.state().coverage(coverage.source.text());
  const bool is_new = known == nullptr || std::tie(known->covered, known->via, known->reason) !=
                                              std::tie(coverage.covered, coverage.via, coverage.reason);
  if (is_followed != coverage.covered) {
    if (is_new) append_coverage(coverage, input.event.envelope.time);
  } else if (is_new) {
    append(std::move(input));
  } else {
    return;
  }
  set_live(coverage.source.text(), is_followed);
}

void Recorder::set_live(const std::string& source, bool live) {
  has_been_live_ = has_been_live_ || live;
  const bool changed = live ? live_sources_.insert(source).second : live_sources_.erase(source) != 0;
  if (changed) appender_.set_cursor({live_sources_cursor, to_json(live_sources_)});
}

std::optional<Timestamp> Recorder::next_tick() {
  if (!has_been_live_) return std::nullopt;
  return std::min(clock() + longest_between_ticks, appender_.engine().next_deadline().value_or(Timestamp::max()));
}

void Recorder::tick(Timestamp now) { append_own(EventType::clock_tick, own_source, "{}", std::max(now, clock())); }

void Recorder::end_live_coverage(const std::string& reason, Timestamp time) {
  for (const std::string& source : std::exchange(live_sources_, {})) {
    append_coverage({.source = SourceId::from_text(source), .via = Coverage::Via::watch, .reason = reason},
                    std::max(time, clock()));
    appender_.set_cursor({live_sources_cursor, ""});
  }
}

void Recorder::record_outage(const std::string& reason, const std::set<std::string>& interrupted, Timestamp now) {
  const auto sources = live_sources_;
  end_live_coverage(reason, Timestamp{});
  for (const std::string& source : sources) {
    watched_sources_.insert(source);
    if (interrupted.contains(source)) continue;
    append_coverage(
        as_far_as_readable({.source = SourceId::from_text(source), .covered = true, .via = Coverage::Via::watch}),
        std::max(now, clock()));
    set_live(source, true);
  }
}

void Recorder::log_settings(Timestamp time) {
  if (!unlogged_settings_) return;
  const auto* logged = appender_.state().scope(fleet_scope).find<SettingsRecord>();
  const SettingsRecord wanted{.rules_version = rules_version,
                              .values = merged_settings(logged != nullptr ? logged->values : Labels{},
                                                        *std::exchange(unlogged_settings_, std::nullopt))};
  if (logged == nullptr || *logged != wanted)
    append_own(EventType::settings_changed, own_source, to_json(wanted), time);
}

void Recorder::append_coverage(const Coverage& coverage, Timestamp time) {
  append_own(coverage.covered ? EventType::coverage_started : EventType::coverage_lost, coverage.source.text(),
             to_json(coverage), time);
}

void Recorder::append_own(EventType type, std::string source, const std::string& json, Timestamp time) {
  append(*make_input({.time = time, .occurred_at = time, .type = type, .source = std::move(source)}, json,
                     Arrival::timed));
}

void Recorder::append(Input input) {
  log_settings(input.event.envelope.time);
  std::optional<Identity> identity = identity_of(input.event, input.change);
  appender_.append(std::move(input), std::move(identity));
}

}  // namespace poolbook
