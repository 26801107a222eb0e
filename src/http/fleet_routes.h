#pragma once

#include "http/routes.h"

namespace poolbook {

// Part of timeline_routes.
[[nodiscard]] Handlers fleet_routes();

}  // namespace poolbook
