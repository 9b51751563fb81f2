#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

// As much of Markdown as the tests of the manual need.
namespace fakefleet::docs {

// A fenced block, or a code span in the prose.
struct Code {
  int line = 0;  // Of its first text.
  bool is_span = false;
  std::string language, text;
  std::string file;              // The name of a block whose paragraph ends in "`NAME.EXT`:".
  bool follows_a_block = false;  // Another block stands earlier under the same heading.
};

struct Link {
  int line = 0;
  std::string target;
};

struct Page {
  std::vector<Code> code;  // In the page's order.
  std::vector<Link> links;
  std::set<std::string> anchors;  // Of its headings, as GitHub spells them.
};

Page ParsePage(std::string_view markdown);

std::vector<std::string> LinesOf(std::string_view text);
std::vector<std::string> WordsOf(std::string_view text);

}  // namespace fakefleet::docs
