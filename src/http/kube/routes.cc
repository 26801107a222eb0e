#include "http/routes.h"

namespace poolbook {

Handlers kube_routes() { return {}; }

}  // namespace poolbook
