#include "http/routes.h"
#include "query/timeline/timeline.h"

namespace poolbook {
namespace {

constexpr std::uint64_t default_buckets = 600;
constexpr std::uint64_t max_buckets = 10'000;
constexpr std::uint64_t default_lanes = 200;
constexpr std::uint64_t max_lanes = 10'000;

void write_count_step(JsonWriter& json, const CountStep& step) {
  json.member("time", step.time).member("desired", step.desired).member("ready", step.ready);
  json.member("minReady", step.min_ready).member("maxReady", step.max_ready);
}

void write_segment(JsonWriter& json, const LaneSegment& segment) {
  json.member("from", segment.from).member("to", segment.to).member("state", name_of(segment.state));
  json.member_or_null("version", segment.version).member("listed", segment.listed);
}

void write_lane(JsonWriter& json, const Lane& lane) {
  json.member_or_null("node", lane.node).member("providerID", lane.provider_id).member_or_null("machine", lane.machine);
  json.member_or_null("zone", lane.zone).objects("segments", lane.segments, write_segment);
}

void write_timeline_mark(JsonWriter& json, const TimelineMark& mark) {
  json.member("kind", name_of(mark.kind)).member("type", mark.type).member("from", mark.from).member("to", mark.to);
  json.member("open", mark.open).member("count", mark.count).member("summary", mark.summary);
  json.member("seq", mark.seq == Sequence{} ? std::nullopt : std::optional{mark.seq}).member_or_null("id", mark.id);
  json.member_or_null("severity", mark.severity ? name_of(*mark.severity) : "");
}

void write_timeline(JsonWriter& json, const PoolTimeline& timeline) {
  json.member("from", timeline.window.from).member("to", timeline.window.to).member("first", timeline.first);
  write_coverage(json.member("clock", timeline.head.clock).member("seq", timeline.head.seq), timeline.coverage);
  json.objects("counts", timeline.counts, write_count_step).member("laneCount", timeline.lane_count);
  json.objects("lanes", timeline.lanes, write_lane).objects("marks", timeline.marks, write_timeline_mark);
}

Response get_pool_timeline(const Call& call) {
  const TimelineRequest request{
      .pool = call.pool(),
      .range = call.range(),
      .buckets = static_cast<Count>(call.number_within("buckets", 1, max_buckets).value_or(default_buckets)),
      .lane_offset = call.number("laneOffset").value_or(0),
      .lane_limit = call.number_within("laneLimit", 0, max_lanes).value_or(default_lanes),
      .visible = call.visible};
  return item_reply(read_pool_timeline(call.snapshot, request), write_timeline);
}

}  // namespace

Handlers timeline_routes() { return {{"getPoolTimeline", get_pool_timeline}}; }

}  // namespace poolbook
