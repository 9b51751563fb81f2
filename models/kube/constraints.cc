#include "models/kube/constraints.h"

#include <array>

namespace fakefleet {

std::string_view Name(TaintEffect effect) {
  constexpr std::array<std::string_view, 3> kNames{"NoSchedule", "PreferNoSchedule", "NoExecute"};
  return kNames[static_cast<std::size_t>(effect)];
}

bool Toleration::Tolerates(const Taint& taint) const {
  return (!effect || *effect == taint.effect) && (key.empty() || key == taint.key) &&
         (any_value || value == taint.value);
}

}  // namespace fakefleet
