#pragma once

// What `poolbook show` prints of each kind, from the replies that it has gathered.

#include "codec/json.h"

namespace poolbook {

void show_pool(Json pool);
void show_cluster(Json cluster);
void show_health_check(Json check);

}  // namespace poolbook
