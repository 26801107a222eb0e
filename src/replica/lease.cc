#include "replica/lease.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "codec/json_writer.h"
#include "net/fetch.h"
#include "net/kube/request_error.h"

namespace poolbook {
namespace {

std::string leases_in(const std::string& ns) {
  return fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", url_encoded(ns));
}

std::string path_of_lease(const QualifiedName& name) { return leases_in(name.ns) + '/' + url_encoded(name.name); }

}  // namespace

WriterLease::WriterLease(const LeaseOptions& options, std::string holder, Duration timeout)
    : name_(options.name),
      holder_(std::move(holder)),
      timeout_(timeout),
      client_(options.profile),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void WriterLease::run(const std::stop_token& stop) {
  bool is_failing = false;
  do {
    try {
      look();
      if (std::exchange(is_failing, false)) spdlog::info("the Lease {} can be used again", name_.text());
    } catch (const std::exception& fault) {
      if (!std::exchange(is_failing, true))
        spdlog::warn("cannot use the Lease {}, so only the bucket tells whether the writer lives: {}", name_.text(),
                     fault.what());
    }
  } while (pause(timeout_ / 3, stop));
}

void WriterLease::look() {
  std::string found = "{}";
  try {
    found = client_.get(path_of_lease(name_));
  } catch (const kube::RequestError& refusal) {
    if (refusal.status != kube::not_found) throw;
  }
  const JsonDocument lease{found};
  const Json spec = lease.root()["spec"];
  const std::string renewal = spec["renewTime"].string();
  const bool has_changed = std::exchange(last_renewal_, renewal).value_or(renewal) != renewal;
  std::unique_lock lock{mutex_};
  if (has_changed && spec["holderIdentity"].text() != holder_) heard_at_ = std::chrono::steady_clock::now();
  if (std::chrono::steady_clock::now() > may_renew_until_) return;
  lock.unlock();
  renew(lease.root());
}

void WriterLease::renew(Json lease) {
  const Json spec = lease["spec"];
  const bool is_held = spec["holderIdentity"].text() == holder_;
  const bool changes_hands = !is_held && spec["holderIdentity"];
  const Timestamp now = wall_time();
  const std::string metadata = lease["metadata"]
                                   ? lease["metadata"].dump()
                                   : json_object([&](JsonWriter& json) { json.member("name", name_.name); });
  const std::string renewed = json_object([&](JsonWriter& json) {
    json.member("apiVersion", "coordination.k8s.io/v1").member("kind", "Lease").member("metadata", RawJson{metadata});
    json.object("spec", [&] {
      json.member("holderIdentity", holder_).member("renewTime", now);
      json.member("acquireTime", is_held ? spec["acquireTime"].time().value_or(now) : now);
      json.member("leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(timeout_).count());
      json.member("leaseTransitions", spec["leaseTransitions"].integer().value_or(0) + (changes_hands ? 1 : 0));
    });
  });
  (void)(lease["metadata"] ? client_.ask("PUT", path_of_lease(name_), renewed)
                           : client_.ask("POST", leases_in(name_.ns), renewed));
}

void WriterLease::allow_renewal() {
  const std::scoped_lock lock{mutex_};
  may_renew_until_ = std::chrono::steady_clock::now() + timeout_ / 2;
}

Instant WriterLease::heard_at() const {
  const std::scoped_lock lock{mutex_};
  return heard_at_;
}

}  // namespace poolbook
