// What comes from files, webhooks and API servers.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "audit/exports/ocsf.h"
#include "codec/changes.h"
#include "codec/edits.h"
#include "codec/line.h"
#include "fuzz/target.h"
#include "ingest/cloud/delivery.h"
#include "ingest/files/document.h"
#include "ingest/kubernetes/messages.h"

namespace poolbook::fuzz {
namespace {

// Nodes need a cluster, whereas a cluster's audit entries about pools would be of no concern.
ReadOptions options_for(std::string_view input) {
  ReadOptions options{.at = Timestamp{std::chrono::days{20'000}}, .trusted = true};
  if (input.find(R"("Node)") != std::string_view::npos) options.cluster = {"team", "prod"};
  return options;
}

// The log is never changed, so one event that cannot be read again would break every export and rebuild for good.
void require_loggable(const std::vector<Item>& items) {
  for (const Item& item : items) {
    const auto* input = std::get_if<Input>(&item);
    if (input == nullptr) continue;
    const Event& event = input->event;
    const std::string line = line_of(event);
    require_json(line, "an event's line is JSON");
    require(surely("a line can be read", [&] { return line_of(parse_line(line)); }) == line, "a line reads back");
    require_json(surely("an event has an OCSF record", [&] { return ocsf_of(event); }), "an OCSF record is JSON");
    surely("what is logged can be decoded", [&] {
      if (std::holds_alternative<Version>(decode_change(event))) (void)read_creation(event);
      if (event.envelope.type == EventType::kubernetes_audit) (void)read_write(event);
    });
  }
}

bool fuzz_file(std::string_view bytes) {
  const Submission submission = read_body(bytes, options_for(bytes));
  require_loggable(submission.items);
  return !submission.items.empty();
}

Seeds file_seeds() { return samples(); }

// Nothing if they are refused.
std::optional<std::vector<std::string>> documents_in(std::string_view bytes, std::size_t piece) try {
  const auto reader = read_documents([source = memory_bytes(bytes), piece](std::span<char> out) {
    return source(out.first(std::min(piece, out.size())));
  });
  std::vector<std::string> documents;
  while (const std::optional<Document> document = reader->next()) documents.emplace_back(document->json());
  return documents;
} catch (const InputError&) {
  return std::nullopt;
}

bool fuzz_documents(std::string_view bytes) {
  const auto documents = documents_in(bytes, SIZE_MAX);
  require(documents_in(bytes, 1 + bytes.size() % 61) == documents, "it does not matter how a pipe cuts a file");
  return documents.has_value();
}

Seeds documents_seeds() {
  return {samples("manifests").front(), samples("watch").front(),
          "\xef\xbb\xbf[{\"a\": \"}\\\"\"},\r\n {}] {\"b\": [1]}",
          "- &a {b: [0x1f, 1e3, .5, ~, yes, !!str 1, '2']}\n- {<<: *a, 7: \"\\u00e9\"}\n---\nc: |\n  text\n"};
}

bool fuzz_delivery(std::string_view body) {
  const std::string message = webhook_message({}, std::string{body}, {});
  (void)event_grid_validation_code(message);
  Submission submission;
  const std::vector<std::string> flaws = surely("nothing that is delivered is refused", [&] {
    return read_delivery({.provider = "aws", .id = "m-1", .body = message}, options_for(message), submission);
  });
  require_loggable(submission.items);
  for (const Item& item : submission.items)
    require(class_of(std::get<Input>(item).event.envelope.type) == EventClass::evidence, "a hook gives only evidence");
  return flaws.empty();
}

Seeds delivery_seeds() { return samples("cloud"); }

kube::Resource node_resource() { return {.type = {.kind = "Node"}, .version = "v1", .plural = "nodes"}; }

bool fuzz_watch(std::string_view bytes) {
  const kube::StreamBatch whole = kube::StreamReader{"team/prod", node_resource()}.feed(bytes);
  require_loggable(whole.items);
  kube::StreamReader reader{"team/prod", node_resource()};
  const kube::StreamBatch first = reader.feed(bytes.substr(0, bytes.size() / 2));
  const kube::StreamBatch second = first.failure ? kube::StreamBatch{} : reader.feed(bytes.substr(bytes.size() / 2));
  require(first.items.size() + second.items.size() == whole.items.size() &&
              (first.failure || second.failure) == whole.failure.has_value() &&
              (second.resource_version.empty() ? first : second).resource_version == whole.resource_version,
          "it does not matter how the network cuts a watch");
  return !whole.items.empty();
}

Seeds watch_seeds() {
  return {samples("watch").front() + R"({"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"12"}}}
{"type":"ERROR","object":{"kind":"Status","code":429,"message":"slow down","details":{"retryAfterSeconds":5}}}
)"};
}

bool fuzz_page(std::string_view body) {
  const kube::Page page = kube::read_page(body, "team/prod", node_resource());
  require_loggable(page.items);
  require(!page.resource_version.empty(), "a list has a version to watch from");
  return true;
}

Seeds page_seeds() { return samples("list"); }

}  // namespace

Seeds samples(std::string_view prefix) {
  const std::filesystem::directory_iterator folder{POOLBOOK_TESTS_DIR "/fuzz/samples"};
  Seeds contents;
  for (const std::filesystem::path& path : std::set<std::filesystem::path>{begin(folder), end(folder)}) {
    std::ifstream file{path, std::ios::binary};
    if (path.filename().string().starts_with(prefix))
      contents.emplace_back(std::istreambuf_iterator<char>{file}, std::istreambuf_iterator<char>{});
  }
  return contents;
}

std::vector<Input> sample_inputs() {
  std::vector<Input> inputs;
  for (const std::string& sample : samples()) {
    for (Item& item : read_body(sample, options_for(sample)).items) {
      if (auto* input = std::get_if<Input>(&item)) {
        input->event.envelope.seq = {inputs.size() + 1};
        inputs.push_back(std::move(*input));
      }
    }
  }
  return inputs;
}

std::vector<Target> input_targets() {
  return {{"file", fuzz_file, file_seeds},
          {"documents", fuzz_documents, documents_seeds},
          {"delivery", fuzz_delivery, delivery_seeds},
          {"watch", fuzz_watch, watch_seeds},
          {"page", fuzz_page, page_seeds}};
}

}  // namespace poolbook::fuzz
