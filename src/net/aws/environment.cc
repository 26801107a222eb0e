#include "net/aws/environment.h"

#include <fmt/core.h>

#include <boost/property_tree/ini_parser.hpp>
#include <fstream>

#include "model/system.h"

namespace poolbook::aws {
namespace {

std::string shared_file(const std::string& path_variable, std::string_view name) {
  const std::string path = environment_variable(path_variable);
  return path.empty() ? fmt::format("{}/.aws/{}", environment_variable("HOME"), name) : path;
}

// Adds a section's keys, where they are not yet set. Returns whether there is such a section.
bool merge_section(const std::string& path, const std::string& section, std::map<std::string, std::string>& keys) try {
  std::ifstream file{path};
  if (!file) return false;
  boost::property_tree::ptree sections;
  boost::property_tree::read_ini(file, sections);
  const auto found = sections.find(section);
  if (found == sections.not_found()) return false;
  for (const auto& [key, value] : found->second) keys.emplace(key, value.data());
  return true;
} catch (const boost::property_tree::ini_parser_error& fault) {
  throw Error(fmt::format("{}: line {}: {}", path, fault.line(), fault.message()));
}

}  // namespace

std::map<std::string, std::string> read_profile() {
  const std::string chosen = environment_variable("AWS_PROFILE");
  const std::string name = chosen.empty() ? "default" : chosen;
  const std::string credentials = shared_file("AWS_SHARED_CREDENTIALS_FILE", "credentials");
  const std::string config = shared_file("AWS_CONFIG_FILE", "config");
  std::map<std::string, std::string> keys;
  bool found = merge_section(credentials, name, keys);
  found |= merge_section(config, name == "default" ? name : "profile " + name, keys);
  if (!found && !chosen.empty()) {
    throw Error(fmt::format("the profile '{}' is neither in {} nor in {}", chosen, credentials, config));
  }
  return keys;
}

std::string default_region() {
  for (const char* name : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    if (std::string region = environment_variable(name); !region.empty()) return region;
  }
  return read_profile()["region"];
}

std::string endpoint_of(Service service, std::string_view region) {
  for (const std::string& name : {fmt::format("AWS_ENDPOINT_URL_{}", service.id), std::string{"AWS_ENDPOINT_URL"}}) {
    if (const std::string url = environment_variable(name); !url.empty()) return url.ends_with('/') ? url : url + '/';
  }
  return fmt::format("https://{}.{}.amazonaws.com{}/", service.name, region, region.starts_with("cn-") ? ".cn" : "");
}

}  // namespace poolbook::aws
