#include <fmt/core.h>

#include "codec/json.h"
#include "files/support.h"

namespace poolbook {
namespace {

using testing::ElementsAre;

const std::string head = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachinePool\nmetadata: {name: p}\n";

// The JSON that is stored for the member `spec`, of the members in `yaml`.
std::string spec_of(const std::string& yaml) {
  const Submission submission = read_body(head + yaml + '\n', {});
  for (const auto& [key, value] : raw_members(*event_of(submission.items.at(0)).data)) {
    if (key == "spec") return std::string{value};
  }
  return "absent";
}

auto reading_yaml(std::string yaml) {
  return [yaml = std::move(yaml)] { std::ignore = read_body(yaml, {}); };
}

TEST(Yaml, ScalarsAreTypedAsKubernetesTypesThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"3", "3"},
      {"-3", "-3"},
      {"+3", "3"},
      {"1_000", "1000"},
      {"0644", "420"},
      {"0x1F", "31"},
      {"09", "9"},
      {"1.50", "1.5"},
      {"2.0", "2"},
      {"1e3", "1000"},
      {"yes", "true"},
      {"Off", "false"},
      {"~", "null"},
      {"", "null"},
      {"'3'", R"("3")"},
      {"\"True\"", R"("True")"},
      {"'null'", R"("null")"},
      {"!!str 3", R"("3")"},
      {"!!int '3'", "3"},
      {"1.33.4", R"("1.33.4")"},
      {"40%", R"("40%")"},
      {"5m", R"("5m")"},
      {"12:30", R"("12:30")"},
      {"nan", R"("nan")"},
      {"2026-01-01T00:00:00Z", R"("2026-01-01T00:00:00Z")"},
      {"|\n  a\n  \"b\"", R"("a\n\"b\"\n")"},
      {"|-\n  12", R"("12")"},
      {"{1: a, true: b}", R"({"1":"a","true":"b"})"},
      {"\"\\u00e9\\_\\N\"", "\"\u00e9\u00a0\xc2\x85\""},
  };
  for (const auto& [yaml, json] : cases) EXPECT_EQ(spec_of("spec: " + yaml), json) << yaml;
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndEarlierMergesOverLater) {
  EXPECT_EQ(spec_of("one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: &n 2, d: 2}\nspec: {a: 0, <<: [*one, *two], d: [*n]}"),
            R"({"a":0,"b":1,"c":2,"d":[2]})");
}

TEST(Yaml, ReadsDocumentsListsAndSequences) {
  const std::string yaml = "\xef\xbb\xbf# pools\r\n---\r\napiVersion: v1\r\nkind: List\r\nitems:\r\n- " +
                           object_json("Machine", "a") + "\r\n---\r\n# empty\r\n---\r\n- " +
                           object_json("Machine", "b") + "\r\n...\r\n---\r\n" + head;
  EXPECT_THAT(names_in(read_body(yaml, {}).items), ElementsAre("a", "b", "p"));
}

std::string list_of(std::string_view name) {
  return "apiVersion: v1\nitems:\n- " + object_json("Machine", name) + "\nkind: List\n";
}

TEST(Yaml, JoinedFilesLoseNothing) {
  const std::string mark = "\xef\xbb\xbf";
  for (const std::string& between : {std::string{}, mark, "---\n" + mark, mark + "---\n", mark + "# next\r\n"}) {
    const std::string yaml = fmt::format("{0}{1}{2}{3}{2}{4}", mark, list_of("a"), between, list_of("b"), head);
    EXPECT_THAT(names_in(read_body(yaml, {}).items), ElementsAre("a", "b", "p")) << between;
  }
  EXPECT_THAT(reading_yaml(list_of("a") + "apiVersion: v1\nkind: Node\n" + head), refuses("line 5: ", "Node"));
}

TEST(Yaml, AKeyWithTwoValuesIsRefused) {
  EXPECT_THAT(reading_yaml("kind: List\nitems: [1]\nkind: List\nitems: [2]\n"), refuses("\"items\"", "---"));
  EXPECT_THAT(reading_yaml(head + "spec: {replicas: 1, replicas: 2}\n"), refuses("line 4: ", "\"replicas\""));
  EXPECT_EQ(spec_of("spec: {replicas: 1, replicas: 1}"), R"({"replicas":1})");
}

TEST(Yaml, AFaultIsNamedWithItsLine) {
  EXPECT_THAT(reading_yaml(head + "spec: [1\nstatus: {}\n"), refuses("line 5: ", "not valid YAML"));
  EXPECT_THAT(reading_yaml(head + "spec: *missing\n"), refuses("line 4: ", "anchor"));
  EXPECT_THAT(reading_yaml(head + "spec: &self [*self]\n"), refuses("line 4: ", "*self"));
  EXPECT_THAT(reading_yaml(head + "spec: {<<: 3}\n"), refuses("'<<'"));
  EXPECT_THAT(reading_yaml(head + "spec: {{ .Values.spec }}\n"), refuses("template"));
  EXPECT_THAT(reading_yaml(head + "spec: \"open\nstatus: {}\n"), refuses("quoted scalar from line 4"));
  EXPECT_THAT(reading_yaml(head + "---\n\nkind: Machine\nmetadata: {name: m}\n"), refuses("line 6: ", "apiVersion"));
  EXPECT_THAT(reading_yaml("NAME   REPLICAS\npool   3\n"), refuses("-o json"));
  EXPECT_THAT(reading_yaml("a: caf\xe9\n"), refuses("not UTF-8"));
  EXPECT_THAT(reading_yaml(gzipped(head).substr(0, 60)), refuses("truncated"));
  EXPECT_THAT(reading_yaml(","), refuses("not valid YAML"));
}

TEST(Yaml, AliasesAndNestingAreLimited) {
  std::string yaml = head + "a0: &a0 " + std::string(1000, 'x') + '\n';
  for (int i = 0; i < 20; ++i) yaml += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i + 1, i);
  EXPECT_THAT(reading_yaml(yaml), refuses<LimitError>("aliases", "16 MiB"));
  EXPECT_THAT(reading_yaml(head + "spec: " + std::string(5000, '[')), refuses<LimitError>("nested"));
}

}  // namespace
}  // namespace poolbook
