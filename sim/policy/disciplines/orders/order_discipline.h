#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/policy/gangs/gang_discipline.h"

namespace fakefleet {

// The base of the disciplines whose order comes from the jobs' arrival, size or progress. They pay no heed to priority,
// and say so if that matters.
class OrderDiscipline : public GangDiscipline {
 public:
  std::vector<std::string> Warnings() override;

 protected:
  using GangDiscipline::GangDiscipline;

  void OnOpened(GangId id) override;
  // Whether some pod of the gang names its node, or is a DaemonSet's, and so can be nowhere else.
  [[nodiscard]] bool IsPinned(GangId id) const;

 private:
  std::optional<std::int32_t> priority_;
  bool priorities_differ_ = false;
};

}  // namespace fakefleet
