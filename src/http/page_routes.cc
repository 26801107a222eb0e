#include "http/routes.h"

namespace poolbook {

Handlers page_routes() { return {}; }

}  // namespace poolbook
