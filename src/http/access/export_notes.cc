#include "http/access/export_notes.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <boost/locale/encoding_utf.hpp>
#include <fstream>

#include "codec/json.h"
#include "codec/json_writer.h"

namespace poolbook {
namespace {

constexpr std::string_view spool_folder = "spool";
constexpr std::size_t max_note_bytes = std::size_t{256} * 1024;

ExportRecord read_export_note(const std::filesystem::path& path) {
  std::string text(max_note_bytes, '\0');
  std::ifstream file{path};
  text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
  const JsonDocument document{text};
  const Json note = document.root();
  if (!note["at"].time()) throw InputError("it has no time");
  ExportRecord record{.time = *note["at"].time(),
                      .caller = {.name = note["caller"].string(), .via = Caller::Via::local, .visible = {}},
                      .operation = note["operation"].string()};
  for (const auto& [name, value] : note["filters"].members()) record.filters.emplace(name, value.text());
  return record;
}

}  // namespace

std::string export_record_json(const ExportRecord& record) {
  using boost::locale::conv::utf_to_utf;  // A query need not be UTF-8.
  return json_object([&](JsonWriter& json) {
    json.member_or_null("caller", utf_to_utf<char>(record.caller.name)).member("via", name_of(record.caller.via));
    json.member_or_null("address", record.address).member("at", record.time).member("operation", record.operation);
    json.object("filters", [&] {
      for (const auto& [name, value] : record.filters) json.member(utf_to_utf<char>(name), utf_to_utf<char>(value));
    });
    if (record.caller.visible.namespaces) json.member("namespaces", record.caller.visible.namespaces);
  });
}

void leave_export_note(const std::filesystem::path& store, const ExportRecord& record) {
  const std::filesystem::path folder = store / spool_folder;
  const std::string name = folder / fmt::format("{}-{}", record.time.time_since_epoch().count(), getpid());
  std::error_code error;
  std::filesystem::create_directory(folder, error);
  std::ofstream draft{name};
  draft << export_record_json(record) << '\n';
  draft.close();
  error = draft ? std::error_code{} : std::error_code{errno, std::generic_category()};
  if (!error) std::filesystem::rename(name, name + ".json", error);
  if (!error) return;
  spdlog::warn("this export will not be on record: cannot leave a note in {}: {}", folder.string(), error.message());
  std::filesystem::remove(name, error);
}

void take_export_notes(const std::filesystem::path& store, const std::function<void(const ExportRecord&)>& log) {
  std::error_code error;
  // Made by the writer, so that it can remove the notes of other users.
  std::filesystem::create_directory(store / spool_folder, error);
  std::set<std::filesystem::path> notes;
  for (const auto& entry : std::filesystem::directory_iterator{store / spool_folder, error}) {
    if (entry.path().extension() == ".json" && entry.is_regular_file(error)) notes.insert(entry.path());
  }
  for (const std::filesystem::path& note : notes) {
    try {
      log(read_export_note(note));
      std::filesystem::remove(note, error);  // If it stays, it is a duplicate the next time.
    } catch (const InputError& fault) {
      spdlog::warn("{} is not a note of an export, and is set aside: {}", printable(note.string()), fault.what());
      std::filesystem::rename(note, note.string() + ".unreadable", error);
    }
  }
}

}  // namespace poolbook
