#include "http/access/kubernetes.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "http/message.h"

namespace poolbook {
namespace {

constexpr const char* token_reviews = "/apis/authentication.k8s.io/v1/tokenreviews";
constexpr const char* access_reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
constexpr std::size_t max_verdicts = 50'000;
constexpr std::size_t max_namespaces_tried = 1000;

// The members of a SubjectAccessReview's spec that say who is meant.
std::string review_subject(Json user) {
  JsonWriter json;
  json.member("user", user["username"].text());
  for (const std::string_view field : {"uid", "groups", "extra"}) {
    if (user[field]) json.member(field, RawJson{user[field].dump()});
  }
  return json.take();
}

}  // namespace

std::optional<Caller> KubernetesReviews::holder_of(std::string_view token, const Demand& demand,
                                                   const std::function<Namespaces()>& known) {
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) return std::nullopt;
  const std::string& audience = options_.audience;
  const JsonDocument reviewed{review(token_reviews, json_object([&](JsonWriter& json) {
                                       json.member("token", token);
                                       if (!audience.empty()) json.member("audiences", std::vector{audience});
                                     }))};
  const Json status = reviewed.root();
  // An authenticator that knows nothing of audiences accepts a token that was made for anyone.
  const bool is_for_us =
      audience.empty() || std::ranges::count(status["audiences"].items(), audience, &Json::text) != 0;
  if (!status["authenticated"].is_true() || !is_for_us) return std::nullopt;

  Caller caller{.name = status["user"]["username"].string(), .via = Caller::Via::kubernetes};
  if (demand.role == Role::any) return caller;
  const std::string subject = review_subject(status["user"]);
  caller.is_admin = may(subject, Role::admin, "");
  if (caller.is_admin || may(subject, demand.role, "")) caller.visible = {};
  if (caller.visible.is_whole() || demand.role == Role::admin) return caller;

  const Namespaces candidates = demand.namespaces.empty() ? known() : demand.namespaces;
  if (candidates.size() > max_namespaces_tried) {
    throw HttpError(403, fmt::format("the log has over {} namespaces: name one in the request", max_namespaces_tried));
  }
  for (const std::string& ns : candidates) {
    if (is_namespace_name(ns) && may(subject, demand.role, ns)) caller.visible.namespaces->insert(ns);
  }
  return caller;
}

// Our own verbs, so that a role which may `get` everything does not thereby read the history.
bool KubernetesReviews::may(const std::string& subject, Role role, const std::string& ns) {
  const std::string spec = json_object([&](JsonWriter& json) {
    json.value(RawJson{subject}).object("resourceAttributes", [&] {
      json.member("group", "poolbook").member("resource", "history").member("verb", name_of(role));
      json.member("namespace", ns);
    });
  });
  return JsonDocument{review(access_reviews, spec)}.root()["allowed"].is_true();
}

// Returns the review's status.
std::string KubernetesReviews::review(const std::string& collection, const std::string& spec) try {
  const Digest question = digest_of_parts({collection, spec});
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock{mutex_};
  if (const auto known = verdicts_.find(question); known != verdicts_.end() && now < known->second.until)
    return known->second.status;
  lock.unlock();
  const JsonDocument answer{client_.ask("POST", collection, fmt::format(R"({{"spec":{}}})", spec))};
  std::string status = answer.root()["status"].dump();
  lock.lock();
  if (verdicts_.size() >= max_verdicts) verdicts_.clear();
  verdicts_[question] = {status, now + options_.remember_for};
  return status;
} catch (const std::runtime_error& fault) {
  spdlog::warn("cannot ask Kubernetes about a caller: {}", printable(fault.what()));
  throw HttpError(503, "Kubernetes cannot be asked about the token now; the server's log says why");
}

}  // namespace poolbook
