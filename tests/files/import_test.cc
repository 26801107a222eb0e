#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "codec/line.h"
#include "files/support.h"
#include "model/limits.h"

namespace poolbook {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Lines of 1 MiB, one a second, so that a few make a batch.
std::string large_lines(int from, int to) {
  std::string lines;
  for (int second = from; second < to; ++second) lines += timed_line(second, std::to_string(second), mebibyte);
  return lines;
}

std::string evidence_line(int second) {
  const std::string entry =
      R"({"verb":"patch","objectRef":{"apiGroup":"cluster.x-k8s.io"},"padding":")" + std::string(mebibyte, 'x') + "\"}";
  return line_of({.envelope = {.time = moment(second), .type = EventType::kubernetes_audit, .source = "management"},
                  .data = std::make_shared<const std::string>(entry)}) +
         '\n';
}

class Import : public FilesTest {
 protected:
  Receipt run(const std::vector<std::string>& paths, const ReadOptions& options = {}) {
    return import_files(paths, options, sink);
  }
  auto running(std::vector<std::string> paths) {
    return [this, paths = std::move(paths)] { run(paths); };
  }
};

TEST_F(Import, MergesFilesByTimeAndKeepsTheOrderOfEach) {
  const Receipt receipt =
      run({write("one", timed_line(1, "a") + timed_line(3, "c") + timed_line(2, "d") + timed_line(9, "g")),
           write("two", gzipped(timed_line(2, "b") + R"({"apiVersion":"v1","kind":"Pod"})" + timed_line(3, "e"))),
           write("three", object_json("Machine", "f", created_at(4))), write("empty", "")});
  EXPECT_THAT(names_in(sink.items), ElementsAre("a", "b", "c", "d", "e", "f", "g"));
  EXPECT_EQ(receipt.accepted, 7);
  EXPECT_EQ(receipt.ignored, 1);
  EXPECT_EQ(receipt.last_seq.value, 7);
}

TEST_F(Import, SnapshotsOfOneTimeAreOrderedAcrossFiles) {
  run({write("management", object_json("MachineHealthCheck", "check") + object_json("Cluster", "cluster")),
       write("nodes", object_json("Node", "node"))},
      {.cluster = QualifiedName{"a", "b"}, .at = moment(1)});
  EXPECT_THAT(names_in(sink.items), ElementsAre("cluster", "node", "check"));
}

TEST_F(Import, WalksAFolderOfManyFilesAndSkipsWhatIsNoData) {
  std::vector<std::string> expected;
  constexpr int files = 40;
  for (int i = 0; i < files; ++i) {
    write(fmt::format("day/{}", files - i),
          timed_line(i, std::to_string(i)) + timed_line(files + i, std::to_string(files + i)));
  }
  expected.reserve(2 * std::size_t{files});
  for (int i = 0; i < 2 * files; ++i) expected.push_back(std::to_string(i));
  write("README.md", "Dumps: taken daily: [see the wiki\n");
  write("settings.json", R"({"colour":"blue"})");
  write(".git/hidden.json", timed_line(0, "hidden"));
  run({folder});
  EXPECT_EQ(names_in(sink.items), expected);
}

TEST_F(Import, RefusesWhatCannotBeReadBeforeStoringAnything) {
  const std::string good = write("good.jsonl", timed_line(1, "a"));
  EXPECT_THAT(running({good, "missing.json"}), refuses("missing.json", "No such file", "Nothing was stored"));
  EXPECT_THAT(running({good, write("notes/README", "Words.")}), refuses("README: line 1: "));
  EXPECT_THAT(running({folder / "notes"}), refuses("no file that poolbook reads"));
  write("broken.yaml", "kind: [");
  EXPECT_THAT(running({folder}), refuses("broken.yaml: ", "not valid YAML"));
  EXPECT_THAT(running({"-", "-"}), refuses("only once"));
  EXPECT_THAT(sink.items, IsEmpty());
}

TEST_F(Import, StoresWhatCameBeforeABrokenLineAndNothingAfter) {
  EXPECT_THAT(running({write("one.jsonl", timed_line(1, "a") + timed_line(3, "c") + "{oops\n" + timed_line(4, "d")),
                       write("two.jsonl", timed_line(2, "b") + timed_line(5, "e"))}),
              refuses("one.jsonl: line 3: not valid JSON", "3 accepted", "run it again"));
  EXPECT_THAT(names_in(sink.items), ElementsAre("a", "b", "c"));
}

TEST_F(Import, StoresWhatCameBeforeTheEndOfATruncatedGzip) {
  const std::string packed = gzipped(timed_line(1, "a") + timed_line(2, "b") + timed_line(3, "c", 100'000));
  EXPECT_THAT(running({write("cut.gz", packed.substr(0, packed.size() - 40))}),
              refuses("cut.gz: line 3: the gzip data is truncated", "2 accepted"));
  EXPECT_THAT(names_in(sink.items), ElementsAre("a", "b"));
}

TEST_F(Import, StoresNoPartOfABrokenSnapshot) {
  EXPECT_THAT(running({write("dump.json", object_json("Machine", "m") + "\n{")}), refuses("dump.json: line 2: "));
  EXPECT_THAT(sink.items, IsEmpty());
}

TEST_F(Import, SubmitsNothingAfterAFailure) {
  sink.failing_submission = 2;
  EXPECT_THAT(running({write("large", large_lines(0, 13))}), refuses<StoreError>("the disk is full", "4 accepted"));
  EXPECT_THAT(names_in(sink.items), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(sink.refusal_flags, ElementsAre(true, false));
}

TEST_F(Import, KeepsLateStateThatIsFollowedByTimelyState) {
  sink.clock = moment(6);
  const Receipt receipt = run({write("large", large_lines(0, 10))});
  EXPECT_EQ(receipt.accepted, 10);
  EXPECT_EQ(receipt.late, 6);
  EXPECT_THAT(sink.refusal_flags, ElementsAre(true, true, false));
}

TEST_F(Import, RefusesStateThatIsAllLateEvenAfterEvidence) {
  sink.clock = moment(100);
  const std::string evidence = evidence_line(1) + evidence_line(2) + evidence_line(3) + evidence_line(4);
  EXPECT_THAT(running({write("large", evidence + large_lines(5, 10))}), refuses<AllLateError>("into a new store"));
  EXPECT_THAT(describe(sink.items), testing::Each(testing::HasSubstr("kubernetes.audit")));
}

TEST_F(Import, StoresWhatAPipeHasGivenWhileItWaitsForMore) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const auto send = [&](const std::string& line) {
    EXPECT_EQ(::write(ends[1], line.data(), line.size()), line.size());
  };
  send(timed_line(1, "a"));
  sink.after_storing = [&] {
    if (sink.items.size() != 1) return;
    send(timed_line(2, "b"));
    ::close(ends[1]);
  };
  run({fmt::format("/dev/fd/{}", ends[0])});
  ::close(ends[0]);
  EXPECT_THAT(names_in(sink.items), ElementsAre("a", "b"));
}

TEST_F(Import, PostsBodiesThatReadBackToTheSameItems) {
  const std::string groups = R"("AutoScalingGroups": [{"AutoScalingGroupName": "g"}]})";
  const std::vector<std::string> paths{
      write("lines", large_lines(0, 5) + evidence_line(6) + R"({"time": "2026-01-01T00:00:07Z", )" + groups),
      write("export", line_of({.envelope = {.time = moment(8), .type = EventType::clock_tick},
                               .data = std::make_shared<const std::string>("{}")})),
      write("dump", "{\n" + groups),
      write("nodes", "kind: Node\napiVersion: v1\nmetadata: {name: a}\n---\nkind: Secret\napiVersion: v1\n"),
      write("watch", R"({"type":"DELETED","object":)" + object_json("Node", "a") + "}")};
  const ReadOptions options{.cluster = QualifiedName{"a", "b"}, .at = moment(9), .trusted = true};
  const Receipt direct = run(paths, options);

  RecordingSink server;
  const Receipt posted = import_files_by_post(paths, options, [&](const std::string& body, bool refuse_if_all_late) {
    EXPECT_EQ(body.find("Secret"), std::string::npos);
    Submission submission = read_body(body, {.trusted = true});
    submission.refuse_if_all_late = refuse_if_all_late;
    return server.store(std::move(submission));
  });
  EXPECT_EQ(posted.accepted, 11);
  EXPECT_EQ(posted.ignored, direct.ignored);
  EXPECT_THAT(server.refusal_flags, ElementsAre(true, false));
  ASSERT_EQ(describe(server.items), describe(sink.items));
  for (std::size_t i = 0; i < sink.items.size(); ++i) {
    if (std::holds_alternative<CompleteList>(sink.items[i])) continue;
    EXPECT_TRUE(line_of(event_of(server.items[i])) == line_of(event_of(sink.items[i]))) << "item " << i;
  }
}

}  // namespace
}  // namespace poolbook
