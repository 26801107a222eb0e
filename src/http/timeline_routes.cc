#include <fmt/core.h>

#include <span>

#include "http/fleet_routes.h"
#include "http/window_json.h"
#include "model/errors.h"
#include "query/timeline/reader.h"

namespace poolbook {
namespace {

constexpr std::uint64_t default_buckets = 600;
constexpr std::uint64_t max_buckets = 10'000;
constexpr std::uint64_t default_lanes = 200;
constexpr std::uint64_t max_lanes = 10'000;

std::uint64_t number_within(const Call& call, std::string_view parameter, std::uint64_t fallback, std::uint64_t least,
                            std::uint64_t most) {
  const std::uint64_t number = call.number(parameter).value_or(fallback);
  if (number < least || number > most)
    throw InputError(fmt::format("'{}' must be from {} to {}", parameter, least, most));
  return number;
}

Window timeline_window(const Call& call, Timestamp first) {
  Window window = call.window();
  if (!call.text("from")) window.from = std::min(first, window.to);
  window.from = call.reading.unpruned(window).from;
  window.to = std::max(window.from, call.text("to") ? window.to : call.reading.head().clock);
  return window;
}

void write_count_step(JsonWriter& json, const CountStep& step) {
  json.member("time", step.time).member("desired", step.desired).member("ready", step.ready);
  json.member("minReady", step.min_ready).member("maxReady", step.max_ready);
}

void write_lane(JsonWriter& json, const Lane& lane, Duration bucket) {
  json.member_or_null("node", lane.node)
      .member("providerID", lane.member.provider_id())
      .member_or_null("zone", lane.zone);
  json.array("segments", [&] {
    for (const LaneSegment& segment : summarise_segments(lane.segments, bucket)) {
      json.object([&] {
        json.member("from", segment.from).member("to", segment.to).member("state", name_of(segment.state));
        json.member_or_null("version", segment.version).member("listed", segment.listed);
      });
    }
  });
}

void write_timeline_mark(JsonWriter& json, const TimelineMark& mark) {
  json.member("kind", name_of(mark.kind)).member("type", mark.type).member("from", mark.from).member("to", mark.to);
  json.member("open", mark.open).member("count", mark.count).member("summary", mark.summary);
  json.member("seq", mark.seq == Sequence{} ? std::nullopt : std::optional{mark.seq}).member_or_null("id", mark.id);
  json.member_or_null("severity", mark.severity ? name_of(*mark.severity) : "");
}

Response pool_timeline(const Call& call) {
  const auto bucket_count = static_cast<Count>(number_within(call, "buckets", default_buckets, 1, max_buckets));
  const std::uint64_t lane_offset = call.number("laneOffset").value_or(0);
  const std::uint64_t lane_limit = number_within(call, "laneLimit", default_lanes, 0, max_lanes);
  const Timestamp first = first_recorded(call.reading, call.pool());
  const Window window = timeline_window(call, first);
  const Buckets buckets{window, bucket_count};

  TimelineReader reader{call.reading, window};
  const TimelineReader::Members members = reader.members(call.pool());
  // A cloud's events have no namespace, and one can speak of several tenants' instances.
  const std::vector<TimelineMark> marks = reader.marks(call.pool(), buckets, call.visible.is_whole());
  const std::span later_lanes = std::span{members.lanes}.subspan(std::min(lane_offset, members.lanes.size()));
  return json_reply([&](JsonWriter& json) {
    json.member("from", window.from).member("to", window.to).member("first", first);
    json.member("clock", call.reading.head().clock).member("seq", call.reading.head().seq);
    write_coverage(json,
                   WindowCoverageReader{call.reading, call.window(), window.from}.of_object(object_id_of(call.pool())));
    json.array("counts", [&] {
      for (const CountStep& step : summarise_counts(members.counts, buckets))
        json.object([&] { write_count_step(json, step); });
    });
    json.member("laneCount", members.lanes.size()).array("lanes", [&] {
      for (const Lane& lane : later_lanes.first(std::min(lane_limit, later_lanes.size())))
        json.object([&] { write_lane(json, lane, buckets.width()); });
    });
    json.array("marks", [&] {
      for (const TimelineMark& mark : marks) json.object([&] { write_timeline_mark(json, mark); });
    });
  });
}

}  // namespace

Handlers timeline_routes() {
  Handlers handlers{{"getPoolTimeline", pool_timeline}};
  handlers.merge(fleet_routes());
  return handlers;
}

}  // namespace poolbook
