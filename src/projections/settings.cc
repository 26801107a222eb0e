#include "projections/settings.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <map>
#include <ranges>

#include "model/errors.h"
#include "projections/engine/catalog.h"

namespace poolbook {
namespace {

enum class Form { duration, limit, count, text };

// The names that these programs usually go by.
std::string_view default_actors(std::string_view key) {
  if (key == "changes.gitOpsActors") return "*argocd*,*flux*,*kustomize-controller*,*helm-controller*,*fleet-agent*";
  return key == "changes.providerActors" ? "*cluster-api*,*capa*,*capz*,*capg*" : "";
}

std::map<std::string, Form, std::less<>> known_settings() {
  std::map<std::string, Form, std::less<>> known{{"actions.overdueAfter", Form::duration},
                                                 {"healthcheck.timeout", Form::duration},
                                                 {"healthcheck.nodeStartupTimeout", Form::duration},
                                                 {"healthcheck.maxUnhealthy", Form::limit},
                                                 {"changes.allowedActors", Form::text},
                                                 {"changes.referenceAnnotation", Form::text},
                                                 {"changes.gitOpsActors", Form::text},
                                                 {"changes.providerActors", Form::text}};
  known.emplace(control_plane_names, Form::text);
  known.emplace(node_group_labels, Form::text);
  for (const ActionType* type : action_types())
    known.emplace(fmt::format("actions.{}.overdueAfter", type->name), Form::duration);
  for (const FindingType* type : finding_types()) {
    known.emplace(fmt::format("findings.{}.after", type->name), Form::duration);
    for (const Threshold& threshold : type->thresholds) {
      known.emplace(fmt::format("findings.{}.{}", type->name, threshold.name),
                    parse_duration(threshold.default_value) ? Form::duration : Form::count);
    }
  }
  return known;
}

void check_value(std::string_view key, std::string_view value, Form form) {
  const auto refuse = [&](std::string_view expected) {
    throw InputError(fmt::format("the setting {} needs {}, not '{}'", key, expected, value));
  };
  switch (form) {
    case Form::duration:
      if (parse_duration(value).value_or(Duration{-1}) < Duration{}) refuse("a duration such as 90s or 1h30m");
      break;
    case Form::text: break;
    case Form::count:
      if (!parse_unhealthy_limit(value) || value.find_first_of("%[") != std::string_view::npos)
        refuse("a whole number");
      break;
    case Form::limit:
      if (!parse_unhealthy_limit(value)) refuse("a count, a percentage or a range such as [1-3]");
      break;
  }
}

}  // namespace

std::string_view Settings::text(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::string_view{} : found->second;
}

std::optional<Duration> Settings::duration(std::string_view key) const { return parse_duration(text(key)); }

std::optional<UnhealthyLimit> Settings::unhealthy_limit() const {
  return parse_unhealthy_limit(text("healthcheck.maxUnhealthy"));
}

std::vector<std::string> Settings::items(std::string_view key) const {
  std::vector<std::string> found;
  for (const auto part : std::views::split(text(key).empty() ? default_actors(key) : text(key), ',')) {
    std::string& item = found.emplace_back(part.begin(), part.end());
    item.erase(0, item.find_first_not_of(' '));
    item.erase(item.find_last_not_of(' ') + 1);
  }
  return found;
}

bool Settings::lists(std::string_view key, const std::string& name) const {
  return std::ranges::any_of(
      items(key), [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0; });
}

std::string_view Settings::reference_annotation() const {
  const std::string_view given = text("changes.referenceAnnotation");
  return given.empty() ? "kubernetes.io/change-cause" : given;
}

Duration Settings::overdue_after(std::string_view action_type) const {
  const ActionType* type = find_action_type(action_type);
  return duration(fmt::format("actions.{}.overdueAfter", action_type))
      .value_or(duration("actions.overdueAfter").value_or(type != nullptr ? type->grace : default_grace));
}

void check_settings(const Labels& values, SettingsUse use) {
  const auto known = known_settings();
  for (const auto& [key, value] : values) {
    const auto setting = known.find(key);
    if (setting == known.end()) throw InputError(fmt::format("there is no setting '{}'; see docs/settings.md", key));
    if (use == SettingsUse::recording && key.starts_with("healthcheck.")) {
      throw InputError(fmt::format("the setting {} is only for a what-if replay", key));
    }
    if (!value.empty()) check_value(key, value, setting->second);
  }
}

Labels parse_settings(const std::vector<std::string>& assignments, SettingsUse use) {
  Labels values;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("'{}' is not of the form KEY=VALUE", assignment));
    values.insert_or_assign(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  check_settings(values, use);
  return values;
}

Labels merged_settings(Labels values, const Labels& changes) {
  for (const auto& [key, value] : changes) values.insert_or_assign(key, value);
  std::erase_if(values, [](const auto& setting) { return setting.second.empty(); });
  return values;
}

}  // namespace poolbook
