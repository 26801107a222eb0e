#include "http/routes.h"

namespace poolbook {
namespace {

Response healthz(const Call& /*call*/) { return {.content_type = "text/plain; charset=utf-8", .body = "ok\n"}; }
Response openapi(const Call& /*call*/) { return {.body = openapi_json()}; }

}  // namespace

Handlers service_routes() { return {{"healthz", healthz}, {"openapi", openapi}}; }

}  // namespace poolbook
