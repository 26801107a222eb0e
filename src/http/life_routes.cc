#include "http/routes.h"

namespace poolbook {

Handlers life_routes() { return {}; }

}  // namespace poolbook
