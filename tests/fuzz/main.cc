// fuzz --seeds=DIR                       writes each target's seeds into DIR/<target>
// fuzz --target=NAME [FLAG...] PATH...   is libFuzzer's own command line

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "codec/json.h"
#include "fuzz/target.h"

namespace poolbook::fuzz {
namespace {

// libFuzzer's entry points take no context.
Target chosen;
std::size_t understood_inputs = 0;
std::size_t refused_inputs = 0;

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto group :
       {word_targets, signing_targets, stored_targets, input_targets, configuration_targets, verifying_targets})
    std::ranges::copy(group(), std::back_inserter(all));
  return all;
}

bool is_understood(const Target& target, std::string_view input) try {
  return target.read(input);
} catch (const InputError&) {
  return false;
} catch (const StoreError&) {
  return false;
}

void write_seeds(const Target& target, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (int number = 0; const std::string& seed : target.seeds()) {
    const std::filesystem::path file = folder / fmt::format("seed-{}", ++number);
    require(bool{std::ofstream{file, std::ios::binary} << seed}, "a seed can be written");
    const std::string promise = file.string() + " is understood";
    require(surely(promise, [&] { return target.read(seed); }), promise);
  }
}

void start(std::span<char*> arguments) {
  spdlog::set_level(spdlog::level::off);
  for (const std::string_view argument : arguments) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--seeds=")) {
      for (const Target& target : all_targets()) write_seeds(target, std::filesystem::path{value} / target.name);
      std::exit(0);
    }
    for (const Target& target : all_targets()) {
      if (argument.starts_with("--target=") && value == target.name) chosen = target;
    }
  }
  if (chosen.read == nullptr) {
    fmt::print(stderr, "give --seeds=DIR, or --target= and one of these:\n");
    for (const Target& target : all_targets()) fmt::print(stderr, "  {}\n", target.name);
    std::exit(2);
  }
  std::atexit([] { fmt::print("{} understood, {} refused\n", understood_inputs, refused_inputs); });
}

}  // namespace

void fail(std::string_view promise) {
  fmt::print(stderr, "not so: {}\n", promise);
  std::abort();
}

void require_json(std::string_view text, std::string_view promise) {
  surely(promise, [&] {
    try {
      const JsonDocument parsed{text};
    } catch (const LimitError&) {
      return;
    }
  });
}

}  // namespace poolbook::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  poolbook::fuzz::start({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace poolbook::fuzz;
  ++(is_understood(chosen, {reinterpret_cast<const char*>(bytes), size}) ? understood_inputs : refused_inputs);
  return 0;
}
