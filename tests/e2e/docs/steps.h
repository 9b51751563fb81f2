#pragma once

#include <string>
#include <vector>

#include "tests/e2e/docs/markdown.h"

namespace fakefleet::docs {

// A piece of bash that stands for something on a page. It may call the functions of tests/fixtures/docs/session.sh.
struct Step {
  int line = 0;
  std::string script;
  int status = 0;
  std::vector<std::string> shown;  // Lines that it must print, in this order.
};

// What a page's code comes to, in order:
// - Each command of a block of sh, bash or console is run. It must end with status 0, or as its comment "# exits N"
// says.
// - A block of text that is the next after commands, under the same heading, is output of the last of them. So are the
//   lines of a console block that have no "$ ". A line of "..." stands for what is left out.
// - A span that starts with "fakefleet " is run too. If it has a placeholder or no operand, its flags are looked up.
// - A block whose paragraph ends in "`NAME.EXT`:" is saved under that name.
// - A block of yaml that holds whole objects is validated, and one of sql is run on fakefleet.db.
std::vector<Step> StepsOf(const Page& page);

}  // namespace fakefleet::docs
