#include "cli/progress.h"

#include <fmt/format.h>

#include <ostream>

#include "cli/interrupt.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kQuietStart{1};
constexpr std::chrono::milliseconds kRefresh{200};

}  // namespace

ProgressWatcher::ProgressWatcher(const Console& console)
    : console_(&console), next_update_(Clock::now() + kQuietStart) {}

ProgressWatcher::~ProgressWatcher() {
  if (shown_) *console_->err << kClearLine;
}

RunOptions ProgressWatcher::Options(bool verify) {
  return {.verify = verify, .on_progress = [this](const Progress& progress) { Update(progress); }};
}

void ProgressWatcher::Update(const Progress& progress) {
  ThrowIfInterrupted();
  if (!console_->err_is_terminal || Clock::now() < next_update_) return;
  next_update_ = Clock::now() + kRefresh;
  shown_ = true;
  *console_->err << fmt::format(
      "{}{}at {}: {} placed, {} Pending", kClearLine, progress.part_done ? Percent(*progress.part_done) + ", " : "",
      FormatDuration(progress.now.since_start), Counted(progress.pods_bound, "pod"), WithCommas(progress.pods_pending));
}

}  // namespace fakefleet
