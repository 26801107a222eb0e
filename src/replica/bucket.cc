#include "replica/bucket.h"

#include <fmt/core.h>

#include <atomic>
#include <future>
#include <sstream>
#include <thread>

#include "model/limits.h"

namespace poolbook {
namespace {

constexpr const char* segments_folder = "segments/";
constexpr const char* bases_folder = "bases/";
constexpr const char* notes_folder = "notes/";
// A heartbeat, in the code, is always a Node's. This object has the name that the first release gave it.
constexpr const char* keepalive_key = "heartbeat";
constexpr const char* erased_key = "erased";
constexpr const char* probe_key = "probe";

constexpr std::chrono::seconds settle_within{8};
constexpr std::chrono::seconds retry_within{2};
constexpr std::chrono::milliseconds first_settling_pause{20};
constexpr std::size_t max_fetchers = 8;
constexpr std::size_t segments_worth_a_fetcher = 16;  // Each makes a connection of its own.
constexpr std::size_t max_fetched_bytes = 8 * mebibyte;
constexpr std::size_t max_notes_at_once = 1000;

std::string sortable(std::uint64_t number) { return fmt::format("{:020}", number); }

std::string key_of(const BaseName& name) {
  return fmt::format("{}{}-{}-{}", bases_folder, sortable(name.last.value), name.segment,
                     name.next_time.time_since_epoch().count());
}

std::optional<BaseName> parse_base_name(const std::string& text) {
  BaseName name;
  Duration::rep time = 0;
  char dash = 0;
  std::istringstream{text} >> name.last.value >> dash >> name.segment >> dash >> time;
  name.next_time = Timestamp{Duration{time}};
  return key_of(name) == bases_folder + text ? std::optional{name} : std::nullopt;
}

auto translating_errors(const auto& ask) try { return ask(); } catch (const aws::Unavailable& fault) {
  throw BucketError(fmt::format("the bucket is unreachable: {}", fault.what()), true);
} catch (const aws::Error& fault) {
  throw BucketError(fmt::format("cannot use the bucket: {}", fault.what()), false);
}

// Retries an idempotent request until `timeout`, and at least once however long the first attempt took.
auto with_retries(Duration timeout, const auto& ask) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  return translating_errors([&] {
    for (auto wait = first_settling_pause;; wait *= 2) {
      try {
        return ask();
      } catch (const aws::Unavailable&) {
        if (wait != first_settling_pause && std::chrono::steady_clock::now() + wait > deadline) throw;
      }
      std::this_thread::sleep_for(wait);
    }
  });
}

// Stores that know no regions take this one.
aws::ClientOptions client_options(const BucketOptions& options) {
  const std::string region = translating_errors(aws::default_region);
  return {.region = region.empty() ? "us-east-1" : region, .use_instance_metadata = options.use_instance_metadata};
}

}  // namespace

Bucket::Bucket(const BucketOptions& options)
    : url_(options.location.text()), lock_(options.lock), s3_(options.location, client_options(options)) {}

void Bucket::prove_conditional_writes() {
  const auto is_written = [&] {
    return with_retries(settle_within,
                        [&] { return s3_.create(probe_key, "poolbook tries conditional writes on this.\n", lock_); });
  };
  try {
    if (!is_written()) return;
    if (!is_written()) return;
  } catch (const BucketError& fault) {
    if (!lock_ || fault.may_pass) throw;
    throw BucketError(
        fmt::format("{} (the request was for Object Lock, which the bucket and the credentials must allow)",
                    fault.what()),
        false);
  }
  throw BucketError(
      fmt::format("the store of {} ignores 'If-None-Match: *', so two writers could fork the log: use one "
                  "with conditional writes",
                  url_),
      false);
}

std::optional<StoredSegment> Bucket::segment(std::uint64_t number) {
  const std::optional<std::string> bytes =
      with_retries(retry_within, [&] { return s3_.get(segments_folder + sortable(number)); });
  if (!bytes) return std::nullopt;
  try {
    StoredSegment stored{{number, sha256(*bytes)}, decode_segment(*bytes)};
    stored.id.hash = stored.segment.original_hash.value_or(stored.id.hash);
    if (stored.segment.number() != number) throw StoreError(fmt::format("it is segment {}", stored.segment.number()));
    return stored;
  } catch (const StoreError& flaw) {
    throw BucketDamage(fmt::format("segment {} of {} cannot be read: {}", number, url_, flaw.what()));
  }
}

StoredSegment Bucket::required_segment(std::uint64_t number) {
  if (std::optional<StoredSegment> found = segment(number)) return std::move(*found);
  throw BucketDamage(fmt::format("segment {} is missing from {}", number, url_));
}

std::vector<StoredSegment> Bucket::segments(std::uint64_t first, std::size_t count) {
  std::vector<std::optional<StoredSegment>> slots(count);
  std::atomic<std::size_t> next_slot = 0;
  std::atomic<std::size_t> bytes = 0;
  std::atomic<bool> has_ended = false;
  const auto fetch_some = [&] {
    while (!has_ended && bytes < max_fetched_bytes) {
      const std::size_t slot = next_slot++;
      if (slot >= count) return;
      slots[slot] = segment(first + slot);
      if (!slots[slot]) return void(has_ended = true);
      for (const std::string& record : slots[slot]->segment.records) bytes += record.size();
    }
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(count / segments_worth_a_fetcher, max_fetchers))
    others.push_back(std::async(std::launch::async, fetch_some));
  fetch_some();
  for (std::future<void>& other : others) other.get();

  std::vector<StoredSegment> run;
  while (run.size() < count && slots[run.size()]) run.push_back(std::move(*slots[run.size()]));
  return run;
}

void Bucket::check_for_hole(std::uint64_t last) {
  const std::vector<std::string> later =
      with_retries(retry_within, [&] { return s3_.list(segments_folder, sortable(last), 1); });
  if (!later.empty() && later.front() != sortable(last + 1)) (void)required_segment(last + 1);
}

std::optional<SegmentId> Bucket::append(const Segment& segment) {
  const std::string bytes = encode_segment(segment);
  if (!create(segments_folder + sortable(segment.number()), bytes)) return std::nullopt;
  return SegmentId{segment.number(), sha256(bytes)};
}

// Only a 200 proves who wrote the object. Even a 412 may be the answer to a second copy of our own request.
bool Bucket::create(const std::string& key, const std::string& bytes) {
  bool was_sent = false;
  return with_retries(settle_within, [&] {
    std::optional<std::string> found = std::exchange(was_sent, true) ? s3_.get(key) : std::nullopt;
    if (!found && s3_.create(key, bytes, lock_)) return true;
    if (!found) found = s3_.get(key);
    if (!found) throw aws::Unavailable(fmt::format("{} is said to exist, but cannot be read", key));
    return *found == bytes;
  });
}

std::vector<BaseName> Bucket::bases() {
  std::vector<BaseName> names;
  for (const std::string& text : with_retries(retry_within, [&] { return s3_.list(bases_folder, "", SIZE_MAX); })) {
    if (const std::optional<BaseName> name = parse_base_name(text)) names.push_back(*name);
  }
  return names;
}

std::string Bucket::base(const BaseName& name) {
  if (std::optional<std::string> bytes = with_retries(retry_within, [&] { return s3_.get(key_of(name)); }))
    return std::move(*bytes);
  throw BucketDamage(fmt::format("{} is missing from {}", key_of(name), url_));
}

void Bucket::add_base(const BaseName& name, const std::string& bytes) {
  (void)create(key_of(name), bytes);  // A base of that name from another writer is as good.
}

void Bucket::replace(const Segment& segment) {
  const std::string bytes = encode_segment(segment);
  with_retries(settle_within, [&] { s3_.put(segments_folder + sortable(segment.number()), bytes, lock_); });
}

void Bucket::replace_base(const BaseName& name, const std::string& bytes) {
  with_retries(settle_within, [&] { s3_.put(key_of(name), bytes, lock_); });
}

Sequence Bucket::last_rewritten() {
  Sequence erasure;
  std::istringstream{with_retries(retry_within, [&] { return s3_.get(erased_key).value_or(""); })} >> erasure.value;
  return erasure;
}

void Bucket::note_rewritten(Sequence erasure) {
  with_retries(settle_within, [&] { s3_.put(erased_key, fmt::format("{}\n", erasure.value)); });
}

// An old version of any other segment shows that somebody else has overwritten it, and must stay.
std::vector<aws::ObjectVersion> Bucket::replaced_versions() {
  std::vector<aws::ObjectVersion> versions =
      with_retries(retry_within, [&] { return s3_.replaced_versions(bases_folder); });
  for (aws::ObjectVersion& old : with_retries(retry_within, [&] { return s3_.replaced_versions(segments_folder); })) {
    std::uint64_t number = 0;
    std::istringstream{old.key.substr(std::string_view{segments_folder}.size())} >> number;
    if (old.key == segments_folder + sortable(number) && required_segment(number).segment.original_hash)
      versions.push_back(std::move(old));
  }
  return versions;
}

std::optional<LockedObject> Bucket::remove_version(const aws::ObjectVersion& version) {
  return with_retries(retry_within, [&] { return s3_.remove(version); });
}

std::string Bucket::keepalive() {
  return with_retries(retry_within, [&] { return s3_.get(keepalive_key).value_or(""); });
}

void Bucket::write_keepalive(const std::string& text) {
  with_retries(retry_within, [&] { s3_.put(keepalive_key, text); });
}

void Bucket::leave_note(const std::string& text) {
  translating_errors([&] { s3_.put(notes_folder + to_hex(bytes_of(sha256(text))), text); });
}

void Bucket::take_notes(const std::function<void(const std::string&)>& take) {
  translating_errors([&] {
    for (const std::string& name : s3_.list(notes_folder, "", max_notes_at_once)) {
      if (const std::optional<std::string> text = s3_.get(notes_folder + url_encoded(name))) take(*text);
      s3_.remove(notes_folder + url_encoded(name));
    }
  });
}

}  // namespace poolbook
