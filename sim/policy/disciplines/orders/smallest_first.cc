#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/disciplines/orders/displacing_discipline.h"

namespace fakefleet {
namespace {

class SmallestFirst : public DisplacingDiscipline {
 public:
  SmallestFirst(const PolicyContext& context, Placement& placement) : DisplacingDiscipline(context, placement) {}

 private:
  [[nodiscard]] Rank WaitingRank(GangId id) const override {
    return {.key = Cards(gangs()[id].gpus()), .tie = gangs()[id].arrival};
  }
};

}  // namespace

std::unique_ptr<Discipline> MakeSmallestFirst(const PolicyContext& context, Placement& placement) {
  return std::make_unique<SmallestFirst>(context, placement);
}

}  // namespace fakefleet
