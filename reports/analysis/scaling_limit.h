#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "reports/store/reader.h"

namespace fakefleet {

// What the diagnosis needs to know of a scenario, and its records do not say.
struct RunRules {
  double requests_per_second = 0;  // 0: no limit.
  bool has_quotas = false;
};

enum class Limit : std::uint8_t {
  kNone,
  kGpus,
  kFragmentation,
  kOtherResource,
  kQuota,
  kControlPlane,
  kQueueOrder,
  kHalfStarted,
  kOutages,
};

// "the control plane's pace"
std::string_view LimitWords(Limit limit);
// "control_plane"
std::string_view LimitKey(Limit limit);

struct Diagnosis {
  Limit limit = Limit::kNone;
  std::string evidence;
  double binds_per_second = 0;  // From the first submission to the last bind, or over a second if that is less.
};

// What jobs mostly waited for.
Diagnosis Diagnose(const StoreReader& store, const StoredRun& run, const RunRules& rules);

}  // namespace fakefleet
