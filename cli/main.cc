#include <unistd.h>

#include <iostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/program.h"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  fakefleet::HandleSignals();
  const fakefleet::Console console{
      .in = &std::cin, .out = &std::cout, .err = &std::cerr, .err_is_terminal = isatty(STDERR_FILENO) == 1};
  return static_cast<int>(fakefleet::RunProgram(std::vector<std::string>(argv, argv + argc), console));
}
