// store/mirror.h matches the model to schema/state.capnp by position. This holds their names against each other, so
// that reordering members, the values of an enum or the alternatives of StateEntry fails here and does not change the
// format.

#include <gmock/gmock.h>

#include <boost/mp11/algorithm.hpp>
#include <fstream>
#include <set>

#include "model/state.h"
#include "model/timeline.h"
#include "store/mirror.h"

namespace poolbook {
namespace stored_form {

// A compiler spells a template's argument in the function's signature, which so gives names that C++20 cannot.
std::string last_word_of(std::string_view signature) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  signature = signature.substr(0, signature.find_last_of(letters) + 1);
  return std::string{signature.substr(signature.find_last_not_of(letters) + 1)};
}

template <auto Value>
const char* signature_with_value() {
  return __PRETTY_FUNCTION__;
}

template <class T>
const char* signature_with_type() {
  return __PRETTY_FUNCTION__;
}

template <class T>
T specimen{};

// Up to the first number that has no name, which a compiler spells as a number.
template <class Enum>
std::string names_of_values() {
  std::string names;
  bool is_named = true;
  boost::mp11::mp_for_each<boost::mp11::mp_iota_c<64>>([&](auto number) {
    const std::string name = last_word_of(signature_with_value<static_cast<Enum>(decltype(number)::value)>());
    is_named = is_named && std::isdigit(name.front()) == 0;
    if (is_named) names += (names.empty() ? "" : " ") + name;
  });
  return names;
}

// Makes `provider_id` and `providerId` the same. Cap'n Proto and C++ each reserve a few words.
std::string comparable(std::string name) {
  std::erase(name, '_');
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name == "namespace" ? "ns" : name == "operator" ? "op" : name == "apigroup" ? "group" : name;
}

template <class T>
constexpr bool is_variant = false;
template <class... T>
constexpr bool is_variant<std::variant<T...>> = true;

class Comparison {
 public:
  std::vector<std::string> mismatches;
  std::set<std::string> structs;  // Those of the schema that were reached.

  template <class T>
  void compare(capnp::Type type) {
    if constexpr (mirror::is_optional<T>) {
      using Value = typename T::value_type;
      mirror::Scalar<Value> ? compare_field<Value>(enter(type, 1)[0]) : compare<Value>(type);
    } else if constexpr (mirror::Collection<T>) {
      compare<typename T::value_type>(type.asList().getElementType());
    } else if constexpr (is_variant<T>) {
      const auto fields = enter(type, std::variant_size_v<T>);
      boost::mp11::mp_for_each<boost::mp11::mp_iota_c<std::variant_size_v<T>>>([&](auto index) {
        using Alternative = std::variant_alternative_t<decltype(index)::value, T>;
        compare_named<Alternative>(signature_with_type<Alternative>(), fields, index);
      });
    } else if constexpr (std::is_aggregate_v<T> && !mirror::Scalar<T> && !mirror::Textual<T>) {
      const auto fields = enter(type, boost::pfr::tuple_size_v<T>);
      boost::mp11::mp_for_each<boost::mp11::mp_iota_c<boost::pfr::tuple_size_v<T>>>([&](auto index) {
        constexpr auto* member = &boost::pfr::get<decltype(index)::value>(specimen<T>);
        compare_named<std::remove_pointer_t<std::remove_const_t<decltype(member)>>>(signature_with_value<member>(),
                                                                                    fields, index);
      });
    } else if (type.isStruct()) {
      enter(type, 2);  // A pair of a map.
    }
  }

 private:
  using Field = capnp::StructSchema::Field;

  capnp::StructSchema::FieldList enter(capnp::Type type, std::size_t members) {
    const std::string name = type.asStruct().getShortDisplayName().cStr();
    structs.insert(name);
    if (type.asStruct().getFields().size() != members) mismatches.push_back(name + " has another number of members");
    return type.asStruct().getFields();
  }

  void mismatch(Field field, const std::string& in_model) {
    mismatches.push_back(std::string{field.getContainingStruct().getShortDisplayName().cStr()} + '.' +
                         field.getProto().getName().cStr() + " is " + in_model + " in the model");
  }

  template <class T>
  void compare_named(const char* signature, capnp::StructSchema::FieldList fields, std::size_t index) {
    if (index >= fields.size()) return;
    const Field field = fields[static_cast<unsigned>(index)];
    const std::string name = last_word_of(signature);
    if (comparable(name) != comparable(field.getProto().getName().cStr())) return mismatch(field, name);
    compare_field<T>(field);
  }

  template <class T>
  void compare_field(Field field) {
    if constexpr (std::is_enum_v<T> && mirror::Scalar<T>) {
      const auto annotations = field.getProto().getAnnotations();
      if (annotations.size() == 0 || as_string(annotations[0].getValue().getText()) != names_of_values<T>())
        mismatch(field, "$values(\"" + names_of_values<T>() + "\")");
    } else {
      compare<T>(field.getType());
    }
  }
};

struct SwappedNodeRef {
  std::string uid;
  std::string name;
};

enum class SwappedSeverity { info, critical, warning };

template <class T, class Root>
std::vector<std::string> mismatches_of() {
  Comparison comparison;
  comparison.compare<T>(capnp::Schema::from<Root>());
  return comparison.mismatches;
}

TEST(StoredForm, TheModelHasTheSchemasNamesInTheSchemasOrder) {
  Comparison comparison;
  comparison.compare<StateEntry>(capnp::Schema::from<schema::Entry>());
  comparison.compare<HistoryItem>(capnp::Schema::from<schema::HistoryItem>());
  comparison.compare<TimelineMark>(capnp::Schema::from<schema::TimelineMark>());
  EXPECT_THAT(comparison.mismatches, testing::IsEmpty());

  comparison.structs.insert("ScopeCopy");  // No struct of the model mirrors it.
  std::set<std::string> declared;
  std::ifstream schema{POOLBOOK_TESTS_DIR "/../schema/state.capnp"};
  for (std::string line; std::getline(schema, line);) {
    if (line.starts_with("struct ")) declared.insert(last_word_of(line.substr(0, line.find('{'))));
  }
  EXPECT_EQ(comparison.structs, declared) << "Compare a struct that is stored by itself above.";
}

TEST(StoredForm, ASwapIsFound) {
  using testing::Contains;
  EXPECT_THAT((mismatches_of<SwappedNodeRef, schema::NodeRef>()), Contains("NodeRef.name is uid in the model"));
  EXPECT_THAT((mismatches_of<std::optional<SwappedSeverity>, schema::Level>()),
              Contains("Level.value is $values(\"info critical warning\") in the model"));
  EXPECT_THAT((mismatches_of<std::variant<Coverage, Presence>, schema::Entry>()),
              Contains("Entry.presence is Coverage in the model"));
}

}  // namespace stored_form
}  // namespace poolbook
