#include "model/cloud_event.h"

#include <cctype>

namespace poolbook {

std::string instance_key(std::string_view provider_id) {
  if (provider_id.starts_with("aws:")) return std::string{provider_id.substr(provider_id.rfind('/') + 1)};
  std::string key{provider_id.substr(provider_id.find(':') + 1)};
  key.erase(0, key.find_first_not_of('/'));
  for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return key;
}

}  // namespace poolbook
