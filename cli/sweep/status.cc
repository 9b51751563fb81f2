#include "cli/sweep/status.h"

#include <fmt/format.h>

#include <ostream>
#include <utility>

#include "cli/progress.h"
#include "models/core/time.h"
#include "reports/text/words.h"

namespace fakefleet {

void SweepStatus::Begin(std::string_view steps, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  steps_ = steps;
  done_ = 0;
  total_ = total;
  begun_ = Clock::now();
}

void SweepStatus::Advance() {
  const std::scoped_lock lock(mutex_);
  ++done_;
}

void SweepStatus::Draw() {
  if (!console_->err_is_terminal) return;
  const std::scoped_lock lock(mutex_);
  std::string line = fmt::format("{}{} of {} {}", kClearLine, WithCommas(done_), WithCommas(total_), steps_);
  if (done_ > 0 && done_ < total_) {
    const auto left = (Clock::now() - begun_) * (static_cast<double>(total_ - done_) / static_cast<double>(done_));
    line += fmt::format(", about {} left", FormatDuration(std::chrono::ceil<std::chrono::seconds>(left)));
  }
  *console_->err << line;
  shown_ = true;
}

void SweepStatus::Erase() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(shown_, false)) *console_->err << kClearLine;
}

void SweepStatus::Say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  Erase();
  console_->Complain(line);
}

void SweepStatus::Warn(std::span<const std::string> warnings, const GridPoint& point) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& warning : warnings) {
    if (!warned_.insert(warning).second) continue;
    warnings_.push_back(point.empty() ? warning : fmt::format("{} (first at {})", warning, CaseName("", point)));
    Erase();
    console_->Warn({&warnings_.back(), 1});
  }
}

}  // namespace fakefleet
