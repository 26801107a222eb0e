#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "model/submission.h"

namespace poolbook::aws {

// The AWS sources as the command line gives them.
struct SourceFlags {
  std::vector<std::string> queues;
  std::optional<std::string> poll_every;
  std::vector<std::string> regions;
  bool use_instance_metadata = false;
};

struct SourceOptions {
  struct Queue {
    std::string url;
    std::string region;
  };
  std::vector<Queue> queues;
  std::vector<std::string> polled_regions;
  Duration poll_every{};
  bool use_instance_metadata = false;

  // Fills in regions from the environment. Throws InputError, naming the flag.
  [[nodiscard]] static SourceOptions from(const SourceFlags& flags);
};

// Follows each queue and polls each region on a thread of its own, for as long as it lives.
class Sources {
 public:
  // Keeps a reference to `sink`.
  Sources(const SourceOptions& options, Sink& sink);
  ~Sources() { stop_.request_stop(); }

 private:
  std::stop_source stop_;  // One for all, so that they wind down together.
  std::vector<std::jthread> threads_;
};

}  // namespace poolbook::aws
