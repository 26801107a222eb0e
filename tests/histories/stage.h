#pragma once

#include <random>
#include <utility>

#include "histories.h"
#include "world.h"

namespace poolbook::world {

// What the parts of the generator share: the fleet, the clock, the dice, and the lines written so far.
// Compilers evaluate a call's arguments in different orders, so roll the dice at most once among them.
class Stage {
 public:
  explicit Stage(std::uint32_t seed) : random_(seed) {}

  std::vector<Cluster> clusters;
  std::vector<TimedLine> lines;
  std::set<std::string> gaps;  // The sources that are not being followed.
  Strings settings;
  Timestamp now = *parse_time("2026-01-01T00:00:00Z");

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  auto& any_of(auto& items) { return *std::next(items.begin(), below(items.size())); }
  template <class T>
    requires(!std::is_pointer_v<T>)
  T pick(std::initializer_list<T> choices) {
    return any_of(choices);
  }
  std::string pick(std::initializer_list<std::string> choices) { return any_of(choices); }
  int next_number() { return ++counter_; }

  // Writes the object's next version, and creates the object if it does not exist.
  void write(const Cluster& cluster, auto& object) {
    const bool is_new = !object.exists();
    if (is_new) {
      object.uid = "uid-" + std::to_string(next_number());
      object.created_at = now;
      object.deleting_since.reset();
    }
    object.resource_version = next_number();
    add_version(is_new ? EventType::object_added : EventType::object_modified, cluster, object, json_of(object));
  }

  // Writes the object's deletion, if it exists.
  void remove(const Cluster& cluster, auto& object) {
    if (!object.exists()) return;
    object.resource_version = next_number();
    add_version(EventType::object_deleted, cluster, object, json_of(object));
    object.uid.clear();
  }

  // Writes the cloud's description of the pool's group, if it is one that poolbook reads.
  void describe_group(const Pool& pool);
  // Writes an audit entry for the object's newest version.
  void audit(const Cluster& cluster, const Object& object, const std::string& user, std::string_view verb = "patch");
  // `parameters` and `detail` are the members of a JSON object.
  void cloud_call(const std::string& user, std::string_view service, std::string_view name,
                  std::string_view parameters);
  void cloud_notice(std::string_view service, std::string_view type, std::string_view detail);

  void tick();
  void log_settings();
  void set_covered(const std::string& source, bool covered);
  [[nodiscard]] static std::string cloud_source();

 private:
  void add_version(EventType type, const Cluster& cluster, const Object& object, std::string json);
  void add_alone(EventType type, std::string source, std::string json);

  std::mt19937 random_;
  int counter_ = 0;
};

}  // namespace poolbook::world
