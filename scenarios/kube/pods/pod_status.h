#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include "models/scenario/dumped_status.h"
#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// A dump does not say when it was taken, so the latest time in it stands for that.
class DumpClock {
 public:
  void Note(std::optional<std::int64_t> unix_s) { latest_unix_s_ = std::max(latest_unix_s_, unix_s); }
  void NoteConditions(const Field& conditions);
  [[nodiscard]] std::optional<std::int64_t> latest_unix_s() const { return latest_unix_s_; }

 private:
  std::optional<std::int64_t> latest_unix_s_;
};

// Of a Pod object that has not finished. Null if it simply runs, or has no status. `phase` is the one that it states.
std::shared_ptr<const DumpedStatus> ReadDumpedStatus(const Field& pod, std::optional<PodPhase> phase, DumpClock& clock);

// Completes the statuses of the scenario's pods with what depends on the time of the dump and on their nodes.
void FindStuckPods(Scenario& scenario);

}  // namespace fakefleet
