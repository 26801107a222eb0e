#include "http/routes.h"

namespace poolbook {

Handlers timeline_routes() { return {}; }

}  // namespace poolbook
