#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/change.h"

namespace poolbook {

// Raise this when a rule gives another result for the same events. A replay names a difference of version.
inline constexpr Count rules_version = 2;

inline constexpr std::string_view control_plane_names = "controlPlane.nodeNames";
inline constexpr std::string_view node_group_labels = "nodeGroups.labels";
inline constexpr std::string_view allowed_actors = "changes.allowedActors";

// The settings in force, with the defaults for those that were not given.
class Settings {
 public:
  Settings() = default;
  explicit Settings(Labels values) : values_(std::move(values)) {}

  [[nodiscard]] Duration overdue_after(std::string_view action_type) const;

  // For a what-if: values to use in place of every health check's own.
  [[nodiscard]] std::optional<Duration> condition_timeout() const { return duration("healthcheck.timeout"); }
  [[nodiscard]] std::optional<Duration> startup_timeout() const { return duration("healthcheck.nodeStartupTimeout"); }
  [[nodiscard]] std::optional<UnhealthyLimit> unhealthy_limit() const;

  // Whether a setting that lists actors or Nodes names this one. Commas part the names, in which `*` stands for
  // anything.
  [[nodiscard]] bool lists(std::string_view key, const std::string& name) const;

  // The items of such a list.
  [[nodiscard]] std::vector<std::string> items(std::string_view key) const;
  // The annotation that holds a change's ticket or commit.
  [[nodiscard]] std::string_view reference_annotation() const;

  [[nodiscard]] bool are_defaults() const { return values_.empty(); }
  // Returns the value that was given, or an empty text.
  [[nodiscard]] std::string_view text(std::string_view key) const;

 private:
  [[nodiscard]] std::optional<Duration> duration(std::string_view key) const;

  Labels values_;
};

enum class SettingsUse { recording, what_if };

// Throws InputError for a key that is unknown or not for that use, or a value of the wrong form.
// An empty value asks for the default.
void check_settings(const Labels& values, SettingsUse use);

// Reads and checks `KEY=VALUE` flags.
[[nodiscard]] Labels parse_settings(const std::vector<std::string>& assignments, SettingsUse use);

// `values` with `changes` made to them.
[[nodiscard]] Labels merged_settings(Labels values, const Labels& changes);

}  // namespace poolbook
