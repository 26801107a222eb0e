#include "http/embedded.h"
#include "http/routes.h"
#include "ingest/files/document.h"

namespace poolbook {
namespace {

Response healthz(const Call& /*call*/) { return {.content_type = "text/plain; charset=utf-8", .body = "ok\n"}; }
Response openapi(const Call& /*call*/) { return {.body = openapi_json()}; }

}  // namespace

const std::string& openapi_json() {
  static const std::string json{read_documents(memory_bytes(embedded::openapi_yaml))->next()->json()};
  return json;
}

Handlers service_routes() { return {{"healthz", healthz}, {"openapi", openapi}}; }

}  // namespace poolbook
