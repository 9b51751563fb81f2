#include "scenarios/document/input_file.h"

#include <magic.h>

#include <cerrno>
#include <fstream>
#include <memory>

#include "scenarios/document/document.h"

namespace fakefleet {
namespace {

// What to say of input that starts with `head`, if it is no plain text.
std::optional<MalformedText> ForeignFormat(std::string_view head) {
  const std::unique_ptr<magic_set, void (*)(magic_t)> magic(magic_open(MAGIC_NONE), magic_close);
  if (!magic || magic_load(magic.get(), nullptr) != 0) return std::nullopt;
  const auto ask = [&](int flags) {
    magic_setflags(magic.get(), flags | MAGIC_NO_CHECK_TEXT);
    const char* const answer = magic_buffer(magic.get(), head.data(), head.size());
    return std::string(answer == nullptr ? "data" : answer);
  };
  const std::string type = ask(MAGIC_MIME);
  if (head.size() < 2 ||
      (!type.ends_with("=binary") && !type.starts_with("text/rtf") && !type.starts_with("application/pdf"))) {
    return std::nullopt;
  }
  std::string name = ask(MAGIC_NONE);
  name.resize(std::min(name.find(','), name.size()));  // The details may quote the file.
  if (name == "data") {
    // A stray control character is better reported with its line.
    if (head.find('\0') == std::string_view::npos) return std::nullopt;
    return MalformedText{.problem = "the file is binary, or UTF-16 without a byte order mark",
                         .fix = "give YAML, JSON or a table, in UTF-8"};
  }
  return MalformedText{
      .problem = "the file is not plain text but " + name,
      .fix = name.starts_with("SQLite")
                 ? "give stored runs to `fakefleet report`"
                 : "save it as YAML, JSON or CSV, gzipped once at most; if it is an archive, unpack it"};
}

}  // namespace

void InputLog::Read(std::istream& stream, const std::string& name, Diagnostics& diagnostics, const Reader& read) {
  constexpr std::size_t kHeadBytes = 8192;
  const std::size_t earlier_errors = diagnostics.error_count();
  diagnostics.NoteFile(name);
  std::string head;
  try {
    ByteSource source(stream, digest_);
    head = source.Peek().substr(0, kHeadBytes);
    read(source);
  } catch (const MalformedText& malformed) {
    diagnostics.Error({.file = name, .line = malformed.line}, malformed.problem, malformed.fix);
  }
  // Rich text alone can pass for a table with a few lines of titles.
  if (diagnostics.error_count() == earlier_errors && !head.starts_with("{\\rtf")) return;
  if (const auto foreign = ForeignFormat(head)) diagnostics.ReplaceErrors(name, foreign->problem, foreign->fix);
}

std::error_code InputLog::ReadFile(const std::string& path, Diagnostics& diagnostics, const Reader& read) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return {errno, std::generic_category()};
  paths_.insert(path);
  Read(file, path, diagnostics, read);
  return {};
}

void InputLog::Note(const std::string& path, std::string_view content) {
  paths_.insert(path);
  digest_.Add(content);
}

std::optional<std::string> ReadSmallFile(const std::string& path, std::size_t most_bytes, InputLog& log) {
  std::string text;
  Diagnostics diagnostics;
  const std::error_code failure = log.ReadFile(path, diagnostics, [&](ByteSource& source) {
    for (std::string_view chunk; text.size() <= most_bytes && !(chunk = source.Peek()).empty();) {
      text.append(chunk);
      source.Skip(chunk.size());
    }
  });
  if (failure || diagnostics.error_count() > 0 || text.size() > most_bytes) return std::nullopt;
  return text;
}

}  // namespace fakefleet
