#include "files/support.h"

#define ZLIB_CONST
#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <cstdlib>
#include <fstream>

namespace poolbook {
namespace {

std::int64_t second_of(Timestamp time) { return (time - moment(0)) / std::chrono::seconds{1}; }

}  // namespace

Timestamp moment(int second) { return *parse_time("2026-01-01T00:00:00Z") + std::chrono::seconds{second}; }

std::string object_json(std::string_view kind, std::string_view name, std::string_view metadata) {
  return fmt::format(R"({{"apiVersion":"{}","kind":"{}","metadata":{{"name":"{}"{}}}}})",
                     kind == "Node" ? "v1" : "cluster.x-k8s.io/v1beta2", kind, name, metadata);
}

std::string created_at(int second) { return fmt::format(R"(,"creationTimestamp":"{}")", format_time(moment(second))); }

std::string timed_line(int second, std::string_view name, std::size_t padding) {
  const std::string metadata = R"(,"padding":")" + std::string(padding, 'x') + '"';
  return fmt::format(R"({{"time":"{}","source":"management","type":"ADDED","object":{}}})", format_time(moment(second)),
                     object_json("Machine", name, metadata)) +
         '\n';
}

std::string gzipped(std::string_view text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zstd_packed(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::vector<std::string> describe(const std::vector<Item>& items) {
  std::vector<std::string> lines;
  for (const Item& item : items) {
    if (const auto* list = std::get_if<CompleteList>(&item)) {
      lines.push_back(fmt::format("{} list {}", second_of(*list->time), list->source));
      continue;
    }
    const Envelope& envelope = event_of(item).envelope;
    lines.push_back(fmt::format("{} {} {}", second_of(envelope.time), name_of(envelope.type), envelope.source));
    if (const auto* version = std::get_if<Version>(&std::get<Input>(item).change))
      lines.back() += ' ' + version->id.name;
  }
  return lines;
}

std::vector<std::string> names_in(const std::vector<Item>& items) {
  std::vector<std::string> names = describe(items);
  for (std::string& name : names) name.erase(0, name.rfind(' ') + 1);
  return names;
}

const Event& event_of(const Item& item) { return std::get<Input>(item).event; }

void RecordingSink::submit(Submission submission, std::function<void(Outcome)> done) {
  refusal_flags.push_back(submission.refuse_if_all_late);
  if (refusal_flags.size() == failing_submission) return done(std::make_exception_ptr(StoreError("the disk is full")));
  Receipt receipt{.ignored = submission.ignored};
  std::size_t state = 0;
  for (const Item& item : submission.items) {
    const auto* input = std::get_if<Input>(&item);
    if (input == nullptr) continue;
    ++receipt.accepted;
    if (class_of(input->event.envelope.type) == EventClass::evidence) continue;
    ++state;
    receipt.late += input->event.envelope.time < clock ? 1 : 0;
    clock = std::max(clock, input->event.envelope.time);
  }
  if (submission.refuse_if_all_late && state > 0 && receipt.late == state) {
    return done(std::make_exception_ptr(AllLateError("all late")));
  }
  items.insert(items.end(), submission.items.begin(), submission.items.end());
  receipt.last_seq = {items.size()};
  after_storing();
  done(receipt);
}

FilesTest::FilesTest() {
  std::string pattern = testing::TempDir() + "poolbook-files-XXXXXX";
  folder = ::mkdtemp(pattern.data());
}

std::string FilesTest::write(std::string_view name, std::string_view content) {
  const std::filesystem::path path = folder / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream{path, std::ios::binary} << content;
  return path.string();
}

}  // namespace poolbook
