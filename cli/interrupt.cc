#include "cli/interrupt.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

#include "cli/command.h"

namespace fakefleet {
namespace {

// Signals belong to the process, so this is the one piece of state that does too.
struct SignalState {
  std::atomic<int> guards = 0;
  std::atomic<bool> noted = false;
};

SignalState& State() {
  static constinit SignalState state;
  return state;
}

void OnInterrupt(int /*signal*/) {
  if (State().guards > 0 && !State().noted.exchange(true)) return;
  constexpr std::string_view kNotice = "\nfakefleet: interrupted\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kNotice.data(), kNotice.size());
  _exit(static_cast<int>(ExitStatus::kInterrupted));
}

void Handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void HandleSignals() {
  Handle(SIGINT, OnInterrupt);
  Handle(SIGTERM, OnInterrupt);
  Handle(SIGPIPE, SIG_DFL);  // The parent may have left it ignored.
  Handle(SIGXFSZ, SIG_IGN);  // A file that grows past its limit is then an ordinary failed write.
}

InterruptGuard::InterruptGuard() { ++State().guards; }
InterruptGuard::~InterruptGuard() { --State().guards; }

void ThrowIfInterrupted() {
  if (State().noted) throw Interrupted();
}

}  // namespace fakefleet
