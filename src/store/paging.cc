#include "store/paging.h"

#include <algorithm>

namespace poolbook {

void walk(Scan& scan, std::string_view from, std::string_view to, const PageRequest& request,
          const std::function<bool()>& visit) {
  if (request.descending) {
    bool found = scan.seek_back(request.start ? std::min<std::string_view>(*request.start, to) : to);
    if (found && scan.key() == to) found = scan.previous();
    while (found && scan.key() >= from && visit()) found = scan.previous();
  } else {
    bool found = scan.seek(request.start ? std::max<std::string_view>(*request.start, from) : from);
    while (found && scan.key() < to && visit()) found = scan.next();
  }
}

}  // namespace poolbook
