#include "model/cloud_event.h"

#include "model/names.h"

namespace poolbook {

std::string instance_key(std::string_view provider_id) {
  if (provider_id.starts_with("aws:")) return std::string{provider_id.substr(provider_id.rfind('/') + 1)};
  std::string key = lower_case(provider_id.substr(provider_id.find(':') + 1));
  key.erase(0, key.find_first_not_of('/'));
  return key;
}

}  // namespace poolbook
