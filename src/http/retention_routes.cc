#include "http/routes.h"

namespace poolbook {

Handlers retention_routes() { return {}; }

}  // namespace poolbook
