#include <fmt/core.h>

#include "audit/bundle/format.h"
#include "audit/log_check.h"
#include "audit/verify.h"
#include "codec/line.h"

namespace poolbook {
namespace {

class ExportVerifier final : public FileVerifier {
 public:
  explicit ExportVerifier(const TrustAnchors& anchors)
      : check_("export", Trust{anchors.keys},
               anchors.checkpoint ? std::vector{*anchors.checkpoint} : std::vector<Claim>{}),
        has_checkpoint_(anchors.checkpoint.has_value()) {}

  bool add(std::string_view line, std::uint64_t number) override {
    const Sequence due = check_.next();
    try {
      const Event event = parse_line(line);
      const Sequence seq = event.envelope.seq;
      if (seq < due) throw InputError(fmt::format("it has event {}, after event {}", seq.value, due.value - 1));
      if (seq > due && due.value == 1) {
        check_.start_after(RunningRoot::after_unknown(seq.value - 1));
      } else if (seq > due) {
        report_gap({due.value, seq.value - 1}, number);
      }
      check_.add(event, leaf_of_line(event, line));
    } catch (const InputError& flaw) {
      check_.report().damage.push_back(
          {fmt::format("line {}: {}", number, flaw.what()), SeqRange{due.value, due.value}});
    }
    return !check_.report().is_full();
  }

  Report finish() override {
    if (!has_checkpoint_) check_.report().obstacles.emplace_back("an export holds no signature: give --checkpoint");
    return check_.finish();
  }

 private:
  void report_gap(SeqRange missing, std::uint64_t line) {
    if (std::exchange(has_gap_, true)) return;
    check_.report().obstacles.push_back(
        fmt::format("it lacks {}, before line {}. Something was removed, or the export is filtered, and only a whole "
                    "one can be proved",
                    describe(missing), line));
  }

  LogCheck check_;
  bool has_checkpoint_;
  bool has_gap_ = false;
};

}  // namespace

std::unique_ptr<FileVerifier> verifier_for(std::string_view first_line, const TrustAnchors& anchors) {
  if (first_line.empty() || first_line.starts_with(R"({"data":)")) return std::make_unique<ExportVerifier>(anchors);
  if (starts_bundle(first_line)) return bundle_verifier(anchors);
  throw InputError("line 1 starts neither a jsonl export nor a bundle, as 'poolbook export' writes them");
}

}  // namespace poolbook
