#include "tests/e2e/docs/markdown.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>
#include <utility>

namespace fakefleet::docs {
namespace {

constexpr std::string_view kFence = "```";
constexpr std::size_t kNowhere = std::string::npos;

std::string AnchorOf(std::string_view heading) {
  std::string anchor;
  for (const char letter : heading.substr(heading.find(' ') + 1)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == ' ') anchor += '-';
    if (std::isalnum(byte) != 0 || letter == '-' || letter == '_') anchor += static_cast<char>(std::tolower(byte));
  }
  return anchor;
}

std::string FileNamedAtEnd(std::string_view paragraph) {
  constexpr std::string_view kEnd = "`:\n";
  if (!paragraph.ends_with(kEnd)) return "";
  paragraph.remove_suffix(kEnd.size());
  const std::string_view name = paragraph.substr(paragraph.rfind('`') + 1);
  return name.find('.') != kNowhere && name.find_first_of(" /") == kNowhere ? std::string(name) : "";
}

// A span may run over the end of a line. In a table, its bars are escaped.
std::string SpanText(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  for (std::size_t at = text.find("\\|"); at != kNowhere; at = text.find("\\|", at)) text.erase(at, 1);
  return text;
}

void ReadParagraph(const std::string& text, int first_line, Page& page) {
  for (std::size_t at = text.find_first_of("`]"); at != kNowhere; at = text.find_first_of("`]", at + 1)) {
    const int line = first_line + static_cast<int>(std::ranges::count(std::string_view(text).substr(0, at), '\n'));
    const bool is_span = text[at] == '`';
    if (!is_span && text[at + 1] != '(') continue;
    const std::size_t start = is_span ? text.find_first_not_of('`', at) : at + 2;
    const std::string closer = is_span ? text.substr(at, start - at) : ")";
    const std::size_t end = text.find(closer, start);
    if (end == kNowhere) return;
    std::string inside = text.substr(start, end - start);
    if (is_span) {
      page.code.push_back({.line = line, .is_span = true, .text = SpanText(std::move(inside))});
    } else {
      page.links.push_back({.line = line, .target = std::move(inside)});
    }
    at = end + closer.size() - 1;
  }
}

std::string_view Unindented(std::string_view line, std::size_t most = kNowhere) {
  return line.substr(std::min({line.find_first_not_of(' '), most, line.size()}));
}

}  // namespace

Page ParsePage(std::string_view markdown) {
  Page page;
  const std::vector<std::string> lines = LinesOf(markdown);
  const auto is_fence = [&](std::size_t i) { return Unindented(lines[i]).starts_with(kFence); };
  const auto is_prose = [&](std::size_t i) { return !lines[i].empty() && !is_fence(i); };
  std::string paragraph;
  bool section_has_block = false;
  for (std::size_t i = 0; i < lines.size();) {
    const int number = static_cast<int>(i) + 1;
    if (is_fence(i)) {
      const std::size_t indent = lines[i].find(kFence);
      Code block{.line = number + 1,
                 .language = lines[i].substr(indent + kFence.size()),
                 .file = FileNamedAtEnd(std::exchange(paragraph, "")),
                 .follows_a_block = std::exchange(section_has_block, true)};
      for (++i; i < lines.size() && !is_fence(i); ++i) block.text.append(Unindented(lines[i], indent)) += '\n';
      page.code.push_back(std::move(block));
      ++i;
    } else if (is_prose(i)) {
      if (lines[i].starts_with('#')) {
        page.anchors.insert(AnchorOf(lines[i]));
        section_has_block = false;
      }
      for (paragraph.clear(); i < lines.size() && is_prose(i); ++i) paragraph += lines[i] + '\n';
      ReadParagraph(paragraph, number, page);
    } else {
      ++i;
    }
  }
  return page;
}

std::vector<std::string> LinesOf(std::string_view text) {
  std::istringstream in{std::string(text)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

std::vector<std::string> WordsOf(std::string_view text) {
  std::istringstream in{std::string(text)};
  return {std::istream_iterator<std::string>(in), {}};
}

}  // namespace fakefleet::docs
