#include <fmt/core.h>

#include "audit/log_check.h"
#include "audit/verify.h"
#include "codec/line.h"

namespace poolbook {
namespace {

class ExportVerifier final : public FileVerifier {
 public:
  explicit ExportVerifier(const Grounds& grounds)
      : check_("export", Trust{grounds.keys},
               grounds.checkpoint ? std::vector{*grounds.checkpoint} : std::vector<Claim>{}),
        has_checkpoint_(grounds.checkpoint.has_value()) {}

  bool add(std::string_view line, std::uint64_t number) override {
    const Sequence due = check_.next();
    try {
      const Event event = parse_line(line);
      const Sequence seq = event.envelope.seq;
      if (seq < due) throw InputError(fmt::format("it has event {}, after event {}", seq.value, due.value - 1));
      if (seq > due) report_gap({due.value, seq.value - 1}, number);
      check_.add(event, hash_leaf(line));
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

std::unique_ptr<FileVerifier> verifier_for(std::string_view first_line, const Grounds& grounds) {
  if (first_line.empty() || first_line.starts_with(R"({"data":)")) return std::make_unique<ExportVerifier>(grounds);
  throw InputError("line 1 does not start a jsonl export, as 'poolbook export' writes it");
}

}  // namespace poolbook
