#pragma once

// What the routes that answer over a window have in common: each says how much of that was not recorded.

#include "http/call.h"
#include "query/window_coverage.h"

namespace poolbook {

void write_coverage(JsonWriter& json, const WindowCoverage& coverage);

// For what `pool=`, `cluster=` and `namespace=` choose of the part of the fleet that the caller may see.
[[nodiscard]] WindowCoverage chosen_coverage(const Call& call, Window window);

// The log's last moment, as a window that stays open to the present.
[[nodiscard]] Window present_window(const Call& call);

// Like list_reply.
template <class T>
[[nodiscard]] Response window_list_reply(const Page<T>& page, const WindowCoverage& coverage, const auto& write_item) {
  return json_reply([&](JsonWriter& json) {
    json.array("items", [&] {
      for (const T& item : page.items) json.object([&] { write_item(json, item); });
    });
    write_next(json, page.next);
    write_coverage(json, coverage);
  });
}

}  // namespace poolbook
