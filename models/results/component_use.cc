#include "models/results/component_use.h"

#include <fmt/format.h>

namespace fakefleet {

std::string LimitInWords(const ComponentUse& use) {
  if (!use.requests || !use.value) return use.name;
  return fmt::format("{}'s {:g} request{} a second", use.name, *use.value, *use.value == 1 ? "" : "s");
}

}  // namespace fakefleet
