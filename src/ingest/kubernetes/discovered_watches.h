#pragma once

// The watches of one source that come and go with its CRDs, and the rounds of discovery that find out which.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/kubernetes/discovery.h"
#include "ingest/kubernetes/watch.h"

namespace poolbook::kube {

// Discovery has this name in a source's coverage, which it holds back until it is known what there is to watch.
inline constexpr const char* discovery_watch = "discovery";

// A server that is still starting leaves CRDs out of discovery, so ask this first. One that will not say is taken to
// be ready.
[[nodiscard]] Async<bool> is_ready(Client& client);

// Returns `discovery` once it has been given the server's documents.
[[nodiscard]] Async<Discovery> discover(Client& client, Discovery discovery);

class DiscoveredWatches {
 public:
  struct Round {
    std::function<Async<>(Client&)> run;
    std::function<Async<>(Failure)> on_failure;
  };

  // `amend` is as in WatchHooks.
  explicit DiscoveredWatches(std::shared_ptr<Source> source, std::function<void(std::vector<Item>&)> amend = {});

  // Runs a round at each discovery interval, and sooner after a failure, for as long as the task is kept.
  [[nodiscard]] static Task start(std::shared_ptr<DiscoveredWatches> self, Round round);
  // Brings the next round forward.
  void hurry() const { round_due_->open(); }
  [[nodiscard]] bool has_finished_a_round() const { return discovered_at_.has_value(); }

  // Starts the resource's watch, or replaces one of another version or selector.
  void watch(const Resource& resource);
  // Returns whether the resource is watched, or the log may hold its objects from any epoch.
  [[nodiscard]] bool knows(const Resource& resource) const;
  // Logs that the objects of a resource have gone with its CRD. Throws if that is only the word of a server that is not
  // ready.
  [[nodiscard]] Async<> retire(Resource resource, bool server_is_ready);
  void stop_watches() { watched_.clear(); }

  [[nodiscard]] Source& source() const { return *source_; }

 private:
  struct Watched {
    Resource resource;
    Task task;
  };

  static Async<> run_rounds(std::shared_ptr<DiscoveredWatches> self, Round round);

  std::shared_ptr<Source> source_;
  std::shared_ptr<Latch> round_due_;  // Shared with the hooks, since a cancelled watch can outlive this.
  WatchHooks hooks_;
  std::map<std::string, Watched> watched_;  // By the resource's key.
  std::optional<Timestamp> discovered_at_;  // When the last round that succeeded began.
};

}  // namespace poolbook::kube
