#include "audit/erasure/request.h"

#include <fmt/core.h>

#include "model/errors.h"
#include "model/limits.h"

namespace poolbook {
namespace {

constexpr std::size_t max_erasure_reason_bytes = 4096;
constexpr std::size_t min_erased_text_bytes = 4;
constexpr std::size_t max_erased_text_bytes = mebibyte;

}  // namespace

ErasureRequest ErasureRequest::read(Json body) {
  ErasureRequest request;
  for (const auto& [key, value] : body.members()) {
    const bool is_flag = key == "redacted" || key == "dryRun";
    if (!is_flag && key != "reason" && key != "text" && key != "field" && key != "annotation") {
      throw InputError(fmt::format(
          "unknown field '{}'; an erasure takes reason, dryRun, and text, field, annotation or redacted", key));
    }
    if (is_flag ? !value.is_true() && value.dump() != "false" : !value.is_string())
      throw InputError(fmt::format("'{}' must be {}", key, is_flag ? "true or false" : "a string"));
    if (key == "reason") request.reason = value.string();
    if (key == "text") request.text = value.string();
    if (key == "field") request.field = value.string();
    if (key == "annotation") request.annotation = value.string();
    if (is_flag) (key == "dryRun" ? request.dry_run : request.redacted) = value.is_true();
  }
  request.check();
  return request;
}

void ErasureRequest::check() const {
  if ((text ? 1 : 0) + (field ? 1 : 0) + (annotation ? 1 : 0) + (redacted ? 1 : 0) != 1)
    throw InputError("an erasure is of one thing: a text, a field, an annotation, or all that is now redacted");
  if (reason.find_first_not_of(" \t\r\n") == std::string::npos) throw InputError("an erasure needs a reason");
  if (reason.size() > max_erasure_reason_bytes)
    throw LimitError(fmt::format("an erasure's reason is at most {} bytes", max_erasure_reason_bytes));
  (void)PathPatterns{rules()};
  if (!text) return;
  if (text->size() < min_erased_text_bytes)
    throw InputError(fmt::format("the text to erase has {} bytes, and needs {}", text->size(), min_erased_text_bytes));
  if (text->size() > max_erased_text_bytes)
    throw LimitError(fmt::format("the text to erase is at most {} MiB", max_erased_text_bytes / mebibyte));
  if (reason.find(*text) != std::string::npos)
    throw InputError("the reason holds the text to erase, and the reason is logged");
}

RedactionRules ErasureRequest::rules() const {
  RedactionRules rules;
  if (field) rules.fields.insert(*field);
  if (annotation) rules.annotations.insert(*annotation);
  return rules;
}

void write_json(JsonWriter& json, const ErasureRequest& request) {
  json.object([&] {
    json.member("reason", request.reason).member("redacted", request.redacted).member("dryRun", request.dry_run);
    if (request.text) json.member("text", *request.text);
    if (request.field) json.member("field", *request.field);
    if (request.annotation) json.member("annotation", *request.annotation);
  });
}

}  // namespace poolbook
