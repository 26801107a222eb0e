#include "model/places.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>
#include <vector>

#include "model/cloud_event.h"
#include "model/names.h"

namespace poolbook {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// `eu-west-1a` and `us-west-2-lax-1a` start with their region's name, which ends in its first number.
std::string_view region_of_zone(std::string_view zone) {
  const std::size_t number = zone.find_first_of(decimal_digits);
  if (number == zone.npos || std::ranges::count(zone.substr(0, number), '-') < 2) return {};
  return zone.substr(0, zone.find_first_not_of(decimal_digits, number));
}

std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

}  // namespace

std::string segment_after(std::string_view path, std::string_view collection) {
  // Names and collections alternate from the end, so a resource group that is called `virtualMachines` misleads no one.
  std::vector<std::string_view> segments;
  for (const auto segment : std::views::split(path, '/')) segments.emplace_back(segment.begin(), segment.end());
  for (std::size_t end = segments.size(); end >= 2; end -= 2) {
    if (boost::iequals(segments[end - 2], collection)) return std::string{segments[end - 1]};
  }
  return {};
}

std::string place_of_instance(std::string_view provider_id) {
  if (provider_id.starts_with("aws:///")) {
    provider_id.remove_prefix(provider_id.find_first_of('/') + 3);
    return aws_source("", region_of_zone(take_until(provider_id, '/')));
  }
  const std::string key = instance_key(provider_id);
  if (provider_id.starts_with("gce://")) return "gcp:" + key.substr(0, key.find('/'));
  if (provider_id.starts_with("azure://")) return "azure:" + segment_after(key, "subscriptions");
  return {};
}

bool may_be_one_place(std::string_view one, std::string_view other) {
  // An entry can give a project's number, which cannot be held against its ID.
  const bool is_gcp = one.starts_with("gcp:");
  const auto is_unknown = [&](std::string_view part) {
    return part.empty() || (is_gcp && part.find_first_not_of(decimal_digits) == part.npos);
  };
  while (!one.empty() && !other.empty()) {
    const std::string_view part = take_until(one, ':');
    const std::string_view counterpart = take_until(other, ':');
    if (part != counterpart && !is_unknown(part) && !is_unknown(counterpart)) return false;
  }
  return true;
}

}  // namespace poolbook
