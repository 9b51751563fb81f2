#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "models/throughput/profile.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// The job profiles that workloads may name: the built-in ones, and a Scenario's, which win.
class Profiles {
 public:
  Profiles();

  // Adds a Scenario's `profiles`.
  void Read(const Field& profiles);

  // Null, after an error at `where`, if there is none of that name.
  std::shared_ptr<const JobProfile> Find(std::string_view name, const Location& where, Diagnostics& diagnostics) const;

 private:
  std::vector<std::shared_ptr<const JobProfile>> profiles_;
};

}  // namespace fakefleet
