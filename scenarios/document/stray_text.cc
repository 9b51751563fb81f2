#include "scenarios/document/stray_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "models/core/ascii.h"

namespace fakefleet {
namespace {

struct Pattern {
  std::string_view text;
  const StrayText* meaning;
};

constexpr StrayText kOddSpace{.what = "a no-break or other special space", .fix = "replace each with a plain space"};
constexpr StrayText kInvisible{.what = "an invisible character", .fix = "type it again"};
constexpr StrayText kCurlyQuote{.what = "curly quotes", .fix = "replace them with straight ones"};
constexpr StrayText kLongDash{.what = "a typographic dash", .fix = "replace it with -"};
constexpr auto kLookalikes = std::to_array<Pattern>({
    {"\u00a0", &kOddSpace},
    {"\u2002", &kOddSpace},
    {"\u2003", &kOddSpace},
    {"\u2007", &kOddSpace},
    {"\u2009", &kOddSpace},
    {"\u202f", &kOddSpace},
    {"\u3000", &kOddSpace},
    {"\u200b", &kInvisible},
    {"\ufeff", &kInvisible},
    {"\u2018", &kCurlyQuote},
    {"\u2019", &kCurlyQuote},
    {"\u201c", &kCurlyQuote},
    {"\u201d", &kCurlyQuote},
    {"\u201e", &kCurlyQuote},
    {"\u2013", &kLongDash},
    {"\u2014", &kLongDash},
});

constexpr StrayText kVariable{.what = "a variable that was never substituted", .fix = "fill it in, as envsubst does"};
constexpr StrayText kPlaceholder{.what = "a placeholder in < >", .fix = "put the real value in its place"};
constexpr StrayText kColours{.what = "a terminal's colour codes", .fix = "save the output again without colours"};
constexpr auto kUnfinished = std::to_array<Pattern>({
    {"{{", &kUnrenderedTemplate},
    {"{%", &kUnrenderedTemplate},
    {"${", &kVariable},
    {"$(", &kVariable},
    {"\x1b[", &kColours},
});

constexpr StrayText kHereDocument{.what = "part of a shell's here-document (<<EOF)",
                                  .fix = "keep only the lines between the command and EOF"};
constexpr StrayText kCommand{.what = "a shell prompt or command", .fix = "keep only the manifest"};
constexpr StrayText kFence{.what = "a Markdown code fence", .fix = "keep only the lines between the fences"};
constexpr StrayText kKubectlTable{
    .what = "the head of kubectl's table",
    .fix = "add -o json or -o yaml to kubectl get, as in kubectl get nodes,pods -A -o json",
    .replaces_manifest = true};
constexpr StrayText kObjects{.what = "a Kubernetes object in YAML or JSON",
                             .fix = "end the file's name in .yaml or .json, and give it as an input"};
constexpr StrayText kMessage{.what = "a program's message",
                             .fix = "save only its standard output, and check that it worked"};
constexpr StrayText kWebPage{.what = "the start of a web page (HTML)", .fix = "download the raw file instead"};
constexpr auto kLineStarts = std::to_array<Pattern>({
    {"```", &kFence},
    {"~~~", &kFence},
    {"EOF", &kHereDocument},
    {"$ ", &kCommand},
    {"% ", &kCommand},
    {"PS ", &kCommand},
    {"cat ", &kCommand},
    {"kubectl ", &kCommand},
    {"oc ", &kCommand},
    {"helm ", &kCommand},
    {"sudo ", &kCommand},
    {"NAME ", &kKubectlTable},
    {"NAMESPACE ", &kKubectlTable},
    {"LAST SEEN ", &kKubectlTable},
    {"Name:  ", &kDescription},
    {"Name:\t", &kDescription},
    {"WARNING: ", &kMessage},
    {"Error from server", &kMessage},
    {"No resources found", &kMessage},
    {"<!DOCTYPE", &kWebPage},
    {"<!doctype", &kWebPage},
    {"<html", &kWebPage},
    {"//", &kJsonComment},
    {"/*", &kJsonComment},
});

bool IsAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool HasBareVariable(std::string_view text) {
  const std::size_t dollar = text.find('$');
  return dollar != std::string_view::npos && dollar + 1 < text.size() && ascii::IsCapital(text[dollar + 1]);
}

// A user's own table may start with NAME too, so it takes one of kubectl's other headings.
bool IsKubectlHeadInCells(std::string_view line) {
  if (!line.starts_with("NAME") && !line.starts_with("LAST SEEN")) return false;
  std::string cells(line);
  std::ranges::replace_if(cells, [](char c) { return c == ',' || c == ';'; }, '\t');
  for (std::string_view rest = cells; !rest.empty();) {
    if (ascii::IsOneOf(ascii::Trimmed(ascii::TakeUntil(rest, '\t')), {"ready", "age", "roles", "node", "reason"}))
      return true;
  }
  return false;
}

bool HasPlaceholder(std::string_view text) {
  const std::size_t close = text.find('>');
  const std::size_t open = close == std::string_view::npos ? std::string_view::npos : text.rfind('<', close);
  if (open == std::string_view::npos || open + 1 == close) return false;
  return std::ranges::all_of(text.substr(open + 1, close - open - 1),
                             [](char c) { return ascii::IsLetter(c) || c == '_' || c == '-' || c == ' '; });
}

// As in "me@host:~$ ls" and "[root@host ~]# ls".
bool StartsWithPrompt(std::string_view line) {
  const std::size_t at = line.substr(0, line.find(' ')).find('@');
  return at != std::string_view::npos && line.find_first_of("$#%", at) != std::string_view::npos;
}

}  // namespace

std::string StrayText::AdviceOn(std::string_view holder) const {
  return fmt::format("{} holds {}: {}", holder, what, fix);
}

std::optional<StrayText> FindLookalikeAtEnds(std::string_view text) {
  if (text.empty() || (IsAscii(text.front()) && IsAscii(text.back()))) return std::nullopt;
  for (const Pattern& pattern : kLookalikes) {
    if (text.starts_with(pattern.text) || text.ends_with(pattern.text)) return *pattern.meaning;
  }
  return std::nullopt;
}

std::optional<StrayText> FindStrayText(std::string_view text) {
  for (const auto patterns : {std::span<const Pattern>(kUnfinished), std::span<const Pattern>(kLookalikes)}) {
    for (const Pattern& pattern : patterns) {
      if (text.find(pattern.text) != std::string_view::npos) return *pattern.meaning;
    }
  }
  if (HasBareVariable(text)) return kVariable;
  return HasPlaceholder(text) ? std::optional(kPlaceholder) : std::nullopt;
}

std::optional<StrayText> RecogniseStrayLine(std::string_view line) {
  for (const Pattern& pattern : kLineStarts) {
    if (line.front() != pattern.text.front() || !line.starts_with(pattern.text)) continue;
    return pattern.meaning == &kCommand && line.find("<<") != std::string_view::npos ? kHereDocument : *pattern.meaning;
  }
  return StartsWithPrompt(line) ? std::optional(kCommand) : std::nullopt;
}

std::optional<StrayText> RecogniseKubectlOutput(std::string_view text) {
  constexpr int kLinesTried = 3;  // A prompt or a brace may come first.
  for (int tried = 0; tried < kLinesTried && !text.empty(); ++tried) {
    const std::string_view line = ascii::Trimmed(ascii::TakeUntil(text, '\n'));
    if (line.empty()) continue;
    if (line.starts_with("apiVersion:") || line.find("\"apiVersion\":") <= 1) return kObjects;
    if (IsKubectlHeadInCells(line)) return kKubectlTable;
    if (const auto stray = RecogniseStrayLine(line); stray && stray->replaces_manifest) return stray;
  }
  return std::nullopt;
}

}  // namespace fakefleet
