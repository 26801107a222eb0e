#include <fmt/format.h>

#include "http/monitoring/readiness.h"
#include "http/monitoring/series.h"
#include "http/routes.h"

namespace poolbook {
namespace {

Response healthz(const Call& /*call*/) { return {.content_type = "text/plain; charset=utf-8", .body = "ok\n"}; }

Response readyz(const Call& call) {
  const std::vector<std::string> reasons = reasons_not_ready(call.service, call.one_of("for", {"queries"}).has_value());
  if (reasons.empty()) return healthz(call);
  return problem(503, fmt::format("not ready: {}", fmt::join(reasons, ", and ")),
                 [&](JsonWriter& json) { json.member("reasons", reasons); });
}

Response get_metrics(const Call& call) {
  if (call.service.monitor == nullptr) throw HttpError(503, "only a server has metrics");
  Exposition out;
  add_fleet_series(call, out);
  if (call.visible.is_whole()) add_service_series(call, out);
  return {.content_type = std::string{Exposition::content_type}, .body = out.text()};
}

Response openapi(const Call& /*call*/) { return {.body = openapi_json()}; }

}  // namespace

Handlers service_routes() {
  return {{"healthz", healthz}, {"readyz", readyz}, {"getMetrics", get_metrics}, {"openapi", openapi}};
}

}  // namespace poolbook
