#include "audit/exports/ocsf_record.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <vector>

namespace poolbook::ocsf {

void write_texts(JsonWriter& json, Texts texts) {
  for (const auto& [name, text] : texts) {
    if (!text.empty()) json.member(name, text);
  }
}

void write_object(JsonWriter& json, std::string_view name, Texts texts) {
  if (std::ranges::any_of(texts, [](const auto& member) { return !member.second.empty(); }))
    json.object(name, [&] { write_texts(json, texts); });
}

void write_choice(JsonWriter& json, std::string_view name, Choice choice) {
  json.member(fmt::format("{}_id", name), choice.id).member(name, choice.name);
}

std::int64_t epoch_milliseconds(Timestamp time) {
  return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
}

std::string_view if_address(std::string_view text) {
  constexpr std::size_t max_ocsf_length = 40;
  if (text.size() > max_ocsf_length || text.find('\0') != std::string_view::npos) return {};
  in6_addr parsed{};
  const int family = text.find(':') == std::string_view::npos ? AF_INET : AF_INET6;
  return ::inet_pton(family, std::string{text}.c_str(), &parsed) == 1 ? text : std::string_view{};
}

void write_cloud(JsonWriter& json, std::string_view provider, std::string_view source) {
  std::vector<std::string> parts;
  boost::split(parts, source, [](char c) { return c == ':'; });
  parts.resize(3);
  json.object("cloud", [&] {
    json.member("provider", provider == "aws"     ? "AWS"
                            : provider == "gcp"   ? "GCP"
                            : provider == "azure" ? "Azure"
                                                  : provider);
    if (parts[0] != provider) return;
    write_object(json, "account", {{"uid", parts[1]}});
    write_texts(json, {{"region", parts[2]}});
  });
}

std::string version_correlation(std::string_view uid, std::string_view resource_version) {
  return uid.empty() || resource_version.empty() ? "" : fmt::format("{}@{}", uid, resource_version);
}

}  // namespace poolbook::ocsf
