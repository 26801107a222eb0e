#include "http/access/site.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/authority_view.hpp>

namespace poolbook {
namespace {

bool is_listed_host(const Site& site, const boost::urls::authority_view& authority) {
  const std::string host{authority.encoded_host_address()};
  return std::ranges::any_of(site.hosts, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), host.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool is_own_host(const Site& site, const std::string& header) {
  using boost::urls::host_type;
  const auto authority = boost::urls::parse_authority(header);
  if (!authority || authority->has_userinfo()) return false;
  if (is_listed_host(site, *authority)) return true;
  if (authority->host_type() == host_type::ipv4)
    return site.any_address || authority->host_ipv4_address().to_bytes()[0] == 127;
  if (authority->host_type() == host_type::ipv6)
    return site.any_address || authority->host_ipv6_address().is_loopback();
  return boost::iequals(authority->host(), "localhost");
}

bool is_own_origin(const std::string& origin, const std::string& host) {
  return boost::iequals(origin, "http://" + host) || boost::iequals(origin, "https://" + host);
}

}  // namespace

void Site::check(const Request& request, bool is_hook) const {
  const std::string host = request.header("host");
  if (!host.empty() && !is_own_host(*this, host)) {
    throw HttpError(403, fmt::format("the Host '{}' is foreign: give serve --allowed-host, or authentication", host));
  }
  const std::string origin = request.header("origin");
  // A sender of CloudEvents gives its bare DNS name, as no browser does.
  const bool is_of_sender = is_hook && origin != "null" && origin.find(':') == std::string::npos;
  if (!origin.empty() && !is_of_sender && !is_own_origin(origin, host))
    throw HttpError(403, fmt::format("the Origin '{}' is foreign: only this server's own pages may call it", origin));
}

}  // namespace poolbook
