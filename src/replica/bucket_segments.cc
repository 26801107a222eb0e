// The part of Bucket that keeps segments, first each in an object of its own, and later merged.

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "model/limits.h"
#include "replica/bucket.h"
#include "replica/bucket_requests.h"

namespace poolbook {
namespace {

constexpr const char* segments_folder = "segments/";
// This object gets a value that it never had before, at a takeover and before a merge deletes anything. Whoever finds
// it unchanged knows that neither has happened, without a listing and without trusting a clock.
constexpr const char* change_token_key = "change-token";

constexpr std::size_t max_fetched_bytes = 8 * mebibyte;
constexpr std::size_t room_for_stray_keys = 100;     // A copy such as `12.bak` must not pass for the end of a listing.
constexpr std::chrono::days longest_merged_span{1};  // A merged object is pruned only as a whole.
constexpr std::chrono::minutes least_lock_to_pass_on{1};  // A store refuses a lock that has ended on its way there.

std::string segment_key(std::uint64_t number) { return segments_folder + sortable(number); }

std::optional<std::uint64_t> parse_segment_key(const std::string& key) {
  std::uint64_t number = 0;
  std::istringstream{key.substr(std::string_view{segments_folder}.size())} >> number;
  return number != 0 && key == segment_key(number) ? std::optional{number} : std::nullopt;
}

std::optional<MergedName> parse_merged_key(const std::string& key) {
  MergedName name;
  char dash = 0;
  std::istringstream{key.substr(std::string_view{merged_folder}.size())} >> name.first >> dash >> name.ordinal;
  if (name.first >= merged_countdown) return std::nullopt;
  name.first = merged_countdown - name.first;
  return key == merged_key(name) ? std::optional{name} : std::nullopt;
}

StoredSegment read_segment(std::string_view bytes, std::uint64_t number, const std::string& url) try {
  StoredSegment stored{{number, sha256(bytes)}, decode_segment(bytes)};
  stored.id.hash = stored.segment.original_hash.value_or(stored.id.hash);
  if (stored.segment.number() != number) throw StoreError(fmt::format("it is segment {}", stored.segment.number()));
  return stored;
} catch (const StoreError& flaw) {
  throw BucketDamage(fmt::format("segment {} of {} cannot be read: {}", number, url, flaw.what()));
}

void check_follows(const StoredSegment& stored, const SegmentId& before, const std::string& url) {
  if (stored.segment.previous != before)
    throw BucketDamage(fmt::format("segment {} of {} follows another than the one before it", stored.id.number, url));
}

std::string merged_object(std::vector<aws::Object> parts) {
  std::vector<std::string> bodies;
  bodies.reserve(parts.size());
  for (aws::Object& part : parts) bodies.push_back(std::move(part.body));
  return encode_merged(bodies);
}

std::string new_change_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}\n", random(), random(), random(), random());
}

}  // namespace

std::optional<StoredSegment> Bucket::segment(std::uint64_t number) {
  std::vector<StoredSegment> run = segments(number, 1);
  return run.empty() ? std::nullopt : std::optional{std::move(run.front())};
}

StoredSegment Bucket::required_segment(std::uint64_t number) {
  if (std::optional<StoredSegment> found = segment(number)) return std::move(*found);
  throw BucketDamage(fmt::format("segment {} is missing from {}", number, url_));
}

std::optional<std::string> Bucket::ask_own_object(std::uint64_t number, const std::function<void()>& ask) {
  using Step = SegmentGuard::Step;
  std::unique_lock lock{mutex_};
  Step step = guard_.begin(number);
  std::string token;
  while (step != Step::own_object_counts && step != Step::merged_object_counts) {
    lock.unlock();
    if (step == Step::ask_own_object) {
      ask();
      lock.lock();
      step = SegmentGuard::on_answered();
    } else if (step == Step::read_token) {
      token = with_retries(retry_within, [&] { return s3_.get(change_token_key).value_or(""); });
      lock.lock();
      step = guard_.on_token(number, token);
    } else {
      look_up_merged_end();
      lock.lock();
      step = guard_.on_looked_up(number, token);
    }
  }
  return step == Step::own_object_counts ? std::optional{std::move(token)} : std::nullopt;
}

// Each attempt has a token of its own, so that one which arrives late does not bring back a value that was seen.
void Bucket::change_token() {
  with_retries(settle_within, [&] { s3_.put(change_token_key, new_change_token()); });
}

bool Bucket::has_own_object(std::uint64_t number) {
  return with_retries(retry_within, [&] { return s3_.get(segment_key(number)); }).has_value();
}

bool Bucket::has_segment(std::uint64_t number) {
  bool exists = false;
  return !ask_own_object(number, [&] { exists = has_own_object(number); }) || exists;
}

bool Bucket::goes_on_after(std::uint64_t own) {
  bool has_next = false;
  const std::optional<std::string> token = ask_own_object(own + 1, [&] { has_next = has_own_object(own + 1); });
  return !token || has_next || has_later_segment(own, *token);
}

bool Bucket::has_later_segment(std::uint64_t own, const std::string& token) {
  if (const std::scoped_lock lock{mutex_}; !guard_.must_look_for_later(token)) return false;
  if (!segment_numbers(own, room_for_stray_keys).empty()) return true;
  const std::scoped_lock lock{mutex_};
  guard_.note_own_segment_is_last(token);
  return false;
}

std::vector<StoredSegment> Bucket::segments(std::uint64_t first, std::size_t count) {
  if (Fetched own; ask_own_object(first, [&] { own = fetch_unmerged(first, count); })) return std::move(own.segments);
  std::vector<StoredSegment> run = fetch_holder(first).second.segments;
  std::erase_if(run, [&](const StoredSegment& stored) { return stored.id.number < first; });
  return run;
}

Bucket::Fetched Bucket::fetch_unmerged(std::uint64_t first, std::size_t count) {
  Fetched run{std::vector<StoredSegment>(count), std::vector<aws::Object>(count)};
  std::atomic<std::size_t> bytes = 0;
  in_parallel(count, [&](std::size_t slot) {
    std::optional<aws::Object> object =
        with_retries(retry_within, [&] { return s3_.get_object(segment_key(first + slot)); });
    if (!object) return false;
    run.segments[slot] = read_segment(object->body, first + slot, url_);
    run.objects[slot] = std::move(*object);
    for (const std::string& record : run.segments[slot].segment.records) bytes += record.size();
    return bytes < max_fetched_bytes;
  });
  std::size_t found = 0;
  while (found < count && run.segments[found].id.number != 0) ++found;
  run.segments.resize(found);
  run.objects.resize(found);
  return run;
}

Bucket::Fetched Bucket::fetch_merged(const MergedName& name) {
  const std::optional<aws::Object> object =
      with_retries(retry_within, [&] { return s3_.get_object(merged_key(name)); });
  Fetched parts;
  if (!object) return parts;
  try {
    for (std::string& bytes : decode_merged(object->body))
      parts.objects.push_back({std::move(bytes), object->protection});
  } catch (const StoreError& flaw) {
    throw BucketDamage(fmt::format("{} of {}, which starts at segment {}, cannot be read: {}", merged_key(name), url_,
                                   name.first, flaw.what()));
  }
  for (const aws::Object& part : parts.objects)
    parts.segments.push_back(read_segment(part.body, name.first + parts.segments.size(), url_));
  return parts;
}

std::pair<MergedName, Bucket::Fetched> Bucket::fetch_holder(std::uint64_t number) {
  for (const MergedName& name : merged_names(number, 1)) {
    if (Fetched parts = fetch_merged(name); number < name.first + parts.segments.size())
      return {name, std::move(parts)};
  }
  if (number < start().value_or(BaseName{}).segment)
    throw BucketPruned(fmt::format("segment {} has been pruned from {}", number, url_));
  throw BucketDamage(
      fmt::format("segment {} is missing from {}, which has lost an object under {}", number, url_, merged_folder));
}

std::vector<std::uint64_t> Bucket::segment_numbers(std::uint64_t after, std::size_t limit) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& name :
       with_retries(retry_within, [&] { return s3_.list(segments_folder, sortable(after), limit); })) {
    if (const std::optional<std::uint64_t> number = parse_segment_key(segments_folder + name))
      numbers.push_back(*number);
  }
  return numbers;
}

// A key that is not ours must not pass for the end of the listing, since that would say that nothing is merged.
std::vector<MergedName> Bucket::merged_names(std::uint64_t until, std::size_t limit) {
  std::vector<MergedName> names;
  for (std::string after = sortable(merged_countdown - until); names.size() < limit;) {
    const std::size_t wanted = limit - names.size();
    const std::vector<std::string> page =
        with_retries(retry_within, [&] { return s3_.list(merged_folder, after, wanted); });
    for (const std::string& text : page) {
      if (const std::optional<MergedName> name = parse_merged_key(merged_folder + text)) names.push_back(*name);
    }
    if (page.size() < wanted) break;
    after = page.back();
  }
  return names;
}

void Bucket::check_for_hole(std::uint64_t last) {
  const std::vector<std::uint64_t> later = segment_numbers(last, room_for_stray_keys);
  if (!later.empty() && later.front() != last + 1) (void)required_segment(last + 1);
}

std::optional<SegmentId> Bucket::append(const Segment& segment) {
  const std::string bytes = encode_segment(segment);
  const SegmentId id{segment.number(), sha256(bytes)};
  std::optional<bool> is_stored;  // Unset if nothing was sent.
  const auto upload = [&] { is_stored = create(segment_key(id.number), bytes, new_protection()); };
  if (const std::optional<std::string> token = ask_own_object(id.number, upload))
    return *is_stored && keep_unless_in_hole(id, *token) ? std::optional{id} : std::nullopt;
  if (is_stored.has_value()) {
    try {
      remove_merged_segments(id.number);
    } catch (const StoreError& fault) {
      spdlog::warn("cannot delete an upload that came too late, and that nobody will read: {}", fault.what());
    }
  }
  try {
    return required_segment(id.number).id == id ? std::optional{id} : std::nullopt;
  } catch (const BucketPruned&) {
    return std::nullopt;
  }
}

bool Bucket::keep_unless_in_hole(const SegmentId& id, const std::string& token) {
  if (!has_later_segment(id.number, token) || required_segment(id.number + 1).segment.previous == id) return true;
  spdlog::error("segment {} is missing from {}: put it back", id.number, url_);
  // With the hole open again, every server can name what is lost. It may have been put back meanwhile.
  if (const std::optional<StoredSegment> found = segment(id.number); found && found->id == id)
    remove_all({segment_key(id.number)});
  return false;
}

MergedEnd Bucket::merged_end() {
  (void)ask_own_object(UINT64_MAX, [] {});  // This number is never merged, so the token is always read.
  return known_merged_end();
}

void Bucket::look_up_merged_end() {
  for (const MergedName& newest : merged_names(merged_countdown, 1)) {
    if (newest.first <= known_merged_end().name.first) break;
    const Fetched parts = fetch_merged(newest);
    if (parts.segments.empty())
      throw BucketError(fmt::format("{} is said to exist, but cannot be read", merged_key(newest)), true);
    note_merged_end({newest, parts.segments.back().id});
  }
}

MergedEnd Bucket::known_merged_end() const {
  const std::scoped_lock lock{mutex_};
  return merged_end_;
}

void Bucket::note_merged_end(const MergedEnd& end) {
  const std::scoped_lock lock{mutex_};
  if (end.name.first > merged_end_.name.first) merged_end_ = end;
  guard_.note_merged(end.last.number);
}

bool Bucket::merge(const MergedEnd& end, std::size_t count) {
  const MergedName name{end.last.number + 1, end.name.ordinal + 1};
  Fetched parts = fetch_unmerged(name.first, count);
  if (name.first <= merged_end().last.number) return false;
  if (parts.segments.empty()) throw BucketDamage(fmt::format("segment {} is missing from {}", name.first, url_));

  // Segments with another kind of lock go into the next object, so that none gets a stricter one than it had.
  const auto belongs = [&](std::size_t index) {
    const aws::ObjectProtection& own = parts.objects[index].protection;
    const aws::ObjectProtection& first = parts.objects.front().protection;
    return own.mode == first.mode && own.has_legal_hold == first.has_legal_hold &&
           parts.segments[index].segment.written_at - parts.segments.front().segment.written_at < longest_merged_span;
  };
  SegmentId last = end.last;
  std::size_t taken = 0;
  for (; taken < parts.segments.size() && belongs(taken); last = parts.segments[taken++].id)
    check_follows(parts.segments[taken], last, url_);
  // An upload into a hole must not become final, and only the segment after it shows it up.
  if (const std::optional<StoredSegment> next = segment(last.number + 1)) check_follows(*next, last, url_);
  parts.segments.resize(taken);
  parts.objects.resize(taken);

  const aws::ObjectProtection protection = inherited_protection(parts);
  const bool is_own = create(merged_key(name), merged_object(std::move(parts.objects)), protection);
  // Only the listing says how far the log is merged: a late upload may have found its key freed by a pruning. And the
  // token does not show a merge that has not changed it yet.
  look_up_merged_end();
  remove_merged_segments(name.first);
  return is_own;
}

void Bucket::remove_merged_segments(std::uint64_t first) {
  const std::uint64_t last = merged_end().last.number;
  if (first == 0 || first > last) return;
  std::vector<std::string> keys;
  std::uint64_t readable_until = 0;
  for (const std::uint64_t number : segment_numbers(first - 1, last - first + 1)) {
    if (number > last) break;
    try {
      if (number > readable_until) readable_until = fetch_holder(number).second.segments.back().id.number;
    } catch (const BucketPruned&) {
      readable_until = number;
    }
    keys.push_back(segment_key(number));
  }
  if (keys.empty()) return;
  change_token();
  remove_all(keys);
}

aws::ObjectProtection Bucket::inherited_protection(const Fetched& parts) const {
  aws::ObjectProtection inherited = parts.objects.front().protection;
  for (const aws::Object& part : parts.objects) inherited.until = std::max(inherited.until, part.protection.until);
  // The store shows a lock only to credentials that may ask for it.
  if (inherited.mode.empty() && lock_) {
    inherited.mode = lock_->mode;
    inherited.until = std::min(parts.segments.back().segment.written_at, wall_time()) + lock_->period;
  }
  if (inherited.until < wall_time() + least_lock_to_pass_on) inherited.mode.clear();
  return inherited;
}

std::uint64_t Bucket::alter_segments(std::uint64_t number, const std::function<bool(Segment&)>& alter) {
  Fetched parts = fetch_unmerged(number, 1);
  std::optional<MergedName> merged;
  if (number <= merged_end().last.number) std::tie(merged, parts) = fetch_holder(number);
  if (parts.segments.empty()) throw BucketDamage(fmt::format("segment {} is missing from {}", number, url_));
  bool has_changed = false;
  for (std::size_t index = 0; index < parts.segments.size(); ++index) {
    auto& [id, segment] = parts.segments[index];
    if (!alter(segment)) continue;
    segment.original_hash = id.hash;
    parts.objects[index].body = encode_segment(segment);
    has_changed = true;
  }
  if (has_changed) {
    const aws::ObjectProtection protection = inherited_protection(parts);
    const std::string bytes = merged ? merged_object(std::move(parts.objects)) : std::move(parts.objects.front().body);
    with_retries(settle_within,
                 [&] { s3_.put(merged ? merged_key(*merged) : segment_key(number), bytes, protection); });
  }
  return parts.segments.front().id.number;
}

// An old version of any other object shows that somebody else has overwritten or deleted it, and must stay.
std::vector<aws::ObjectVersion> Bucket::replaced_segment_versions(std::uint64_t first_kept) {
  const auto is_altered = [](const StoredSegment& stored) { return stored.segment.original_hash.has_value(); };
  std::vector<aws::ObjectVersion> versions;
  for (aws::ObjectVersion& old : with_retries(retry_within, [&] { return s3_.replaced_versions(merged_folder); })) {
    const std::optional<MergedName> name = parse_merged_key(old.key);
    if (name &&
        (old.is_deleted ? name->first < first_kept : std::ranges::any_of(fetch_merged(*name).segments, is_altered)))
      versions.push_back(std::move(old));
  }

  const std::vector<aws::ObjectVersion> listed =
      with_retries(retry_within, [&] { return s3_.replaced_versions(segments_folder); });
  std::map<std::string_view, int> counts;
  for (const aws::ObjectVersion& old : listed) ++counts[old.key];
  const std::uint64_t last_merged = merged_end().last.number;
  std::vector<StoredSegment> run;
  for (const aws::ObjectVersion& old : listed) {
    const std::optional<std::uint64_t> number = parse_segment_key(old.key);
    if (!number) continue;
    // A second version of a merged segment is an upload that came too late, and no plan has seen what it holds.
    if (*number < first_kept || (*number <= last_merged && counts[old.key] > 1)) {
      versions.push_back(old);
      continue;
    }
    if (run.empty() || *number < run.front().id.number || *number > run.back().id.number) run = segments(*number, 1);
    if (!run.empty() && is_altered(run[*number - run.front().id.number])) versions.push_back(old);
  }
  return versions;
}

}  // namespace poolbook
