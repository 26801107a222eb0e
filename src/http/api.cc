#include "http/api.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <ranges>

#include "codec/json.h"
#include "http/routes.h"
#include "model/submission.h"

namespace poolbook {
namespace {

Handlers all_handlers() {
  Handlers all;
  for (const auto routes : {pool_routes, health_routes, cluster_routes, operation_routes, wait_routes, diff_routes,
                            history_routes, event_routes, export_routes, proof_routes, retention_routes, ingest_routes,
                            audit_routes, cloud_routes, replay_routes, service_routes}) {
    all.merge(routes());
  }
  return all;
}

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> segments;
  for (const auto segment : std::views::split(path.substr(1), '/'))
    segments.emplace_back(segment.begin(), segment.end());
  return segments;
}

// The values of the placeholders, if the path fits.
std::optional<Labels> match(const std::vector<std::string>& pattern, const std::vector<std::string>& path) {
  if (pattern.size() != path.size()) return std::nullopt;
  Labels values;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (pattern[i].starts_with('{') && !path[i].empty()) {
      values.emplace(pattern[i].substr(1, pattern[i].size() - 2), path[i]);
    } else if (pattern[i] != path[i]) {
      return std::nullopt;
    }
  }
  return values;
}

// People type selectors and times into a URL as they are. Boost.URL takes only what RFC 3986 allows.
std::string with_loose_characters_encoded(std::string_view target) {
  std::string encoded;
  for (const char c : target) {
    const bool loose =
        static_cast<unsigned char>(c) >= 0x80 || std::string_view{"\"<>[\\]^`{|}"}.find(c) != std::string_view::npos;
    encoded += loose ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string{c};
  }
  return encoded;
}

}  // namespace

Api::Api(Service service) : service_(service) {
  Handlers handlers = all_handlers();
  const JsonDocument description{openapi_json()};
  const Json shared_parameters = description.root()["components"]["parameters"];
  for (const auto& [path, operations] : description.root()["paths"].members()) {
    for (const auto& [method, operation] : operations.members()) {
      const auto handler = handlers.extract(operation["operationId"].string());
      if (!handler) throw std::logic_error(fmt::format("{} {} has no handler", method, path));
      Route route{.method = std::string{method},
                  .segments = split_path(path),
                  .takes_any_parameter = !path.starts_with("/v1/") || path.starts_with("/v1/hooks/"),
                  .handler = handler.mapped()};
      for (char& c : route.method) c = static_cast<char>(std::toupper(c));
      for (const Json listed : operation["parameters"].items()) {
        const std::string_view reference = listed["$ref"].text();
        const Json parameter = shared_parameters[reference.substr(reference.rfind('/') + 1)].or_else(listed);
        if (parameter["in"].text() == "query") route.parameters.insert(parameter["name"].string());
      }
      routes_.push_back(std::move(route));
    }
  }
  if (!handlers.empty())
    throw std::logic_error(fmt::format("{} is not described in openapi/", handlers.begin()->first));
}

Response Api::answer(const Request& request) const {
  try {
    return dispatch(request);
  } catch (const HttpError& refusal) {
    return problem(refusal.status, refusal.what());
  } catch (const NotFoundError& refusal) {
    return problem(404, refusal.what());
  } catch (const AllLateError& refusal) {
    return problem(409, refusal.what());
  } catch (const LimitError& refusal) {
    return problem(413, refusal.what());
  } catch (const InputError& refusal) {
    return problem(400, refusal.what());
  } catch (const StoreError& fault) {
    return problem(503, fault.what());
  } catch (const std::exception& fault) {
    spdlog::error("{} {} failed: {}", printable(request.method),
                  printable(request.target.substr(0, request.target.find('?'))), fault.what());
    return problem(500, fault.what());
  }
}

Response Api::dispatch(const Request& request) const {
  const std::string target = with_loose_characters_encoded(request.target);
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) throw InputError("the request's target is not a valid URL: a percent sign must be written %25");
  const std::vector<std::string> path{url->segments().begin(), url->segments().end()};

  std::vector<std::string> allowed;
  for (const Route& route : routes_) {
    std::optional<Labels> placeholders = match(route.segments, path);
    if (!placeholders) continue;
    allowed.push_back(route.method);
    if (route.method != request.method) continue;

    Labels query;
    for (const auto& parameter : url->params(boost::urls::encoding_opts{true})) {
      if (parameter.key.empty() && parameter.value.empty()) continue;
      if (!route.takes_any_parameter && !route.parameters.contains(parameter.key)) {
        throw InputError(
            fmt::format("unknown query parameter '{}'; this route takes {}", parameter.key,
                        route.parameters.empty() ? "none" : fmt::format("{}", fmt::join(route.parameters, ", "))));
      }
      if (!query.emplace(parameter.key, parameter.value).second)
        throw InputError(fmt::format("'{}' is given twice", parameter.key));
    }
    return route.handler(Call{service_, request, std::move(*placeholders), std::move(query), service_.store.read()});
  }
  if (allowed.empty()) throw NotFoundError(fmt::format("there is no route {}; see /openapi.json", url->path()));
  Response refusal = problem(405, fmt::format("{} takes {}", url->path(), fmt::join(allowed, " or ")));
  refusal.headers.emplace_back("Allow", fmt::format("{}", fmt::join(allowed, ", ")));
  return refusal;
}

}  // namespace poolbook
