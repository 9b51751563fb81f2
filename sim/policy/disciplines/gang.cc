#include "sim/policy/disciplines/disciplines.h"
#include "sim/policy/gangs/gang_discipline.h"
#include "sim/policy/gangs/gang_lines.h"

namespace fakefleet {
namespace {

class AllOrNothing : public GangDiscipline {
 public:
  AllOrNothing(const PolicyContext& context, Placement& placement)
      : GangDiscipline(context, placement), lines_(gangs()) {}

 private:
  void Enqueue(GangId id) override { lines_.Insert(id, -std::int64_t{gangs()[id].priority}); }
  void Dequeue(GangId id) override { lines_.Erase(id); }
  void Decide() override {
    lines_.Walk([this](GangShapeId shape) { return !room().IsBlocked(shape); },
                [this](GangId id) { return TryStart(id) ? Then::kNext : Then::kSkipLine; });
  }

  GangLines<std::int64_t> lines_;
};

}  // namespace

std::unique_ptr<Discipline> MakeGangDiscipline(const PolicyContext& context, Placement& placement) {
  return std::make_unique<AllOrNothing>(context, placement);
}

}  // namespace fakefleet
