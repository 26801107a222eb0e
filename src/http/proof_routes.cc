#include "http/routes.h"

namespace poolbook {

Handlers proof_routes() { return {}; }

}  // namespace poolbook
