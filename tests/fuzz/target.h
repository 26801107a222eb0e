#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/submission.h"

namespace poolbook::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  // Returns whether the input was understood. To throw InputError or StoreError is to refuse it; any other exception
  // is a fault.
  bool (*read)(std::string_view input);
  // Inputs that are understood. Today's encoders make what is binary or signed, so that it cannot go stale.
  Seeds (*seeds)();
};

[[nodiscard]] std::vector<Target> word_targets();
[[nodiscard]] std::vector<Target> signing_targets();
[[nodiscard]] std::vector<Target> stored_targets();
[[nodiscard]] std::vector<Target> input_targets();
[[nodiscard]] std::vector<Target> configuration_targets();
[[nodiscard]] std::vector<Target> verifying_targets();

// Ends the process, so that libFuzzer keeps the input.
[[noreturn]] void fail(std::string_view promise);
inline void require(bool holds, std::string_view promise) {
  if (!holds) fail(promise);
}

// The result of `step`, which has no reason to refuse anything.
auto surely(std::string_view promise, const auto& step) try { return step(); } catch (const std::exception& refusal) {
  fail(std::string{promise} + ": " + refusal.what());
}

// Requires that `text` is JSON, however deep.
void require_json(std::string_view text, std::string_view promise);

// The contents of the files in samples/ whose names start with `prefix`.
[[nodiscard]] Seeds samples(std::string_view prefix = {});
// What all of them give, with seqs from 1.
[[nodiscard]] std::vector<Input> sample_inputs();

}  // namespace poolbook::fuzz
