#include "models/core/random.h"

#include <cmath>
#include <numbers>

namespace fakefleet {

RandomStream::RandomStream(std::uint64_t seed, std::string_view purpose, std::string_view subject, std::uint64_t index)
    : state_(seed) {
  for (const std::string_view text : {purpose, subject}) {
    Absorb(text.size());
    for (const char letter : text) Absorb(static_cast<unsigned char>(letter));
  }
  Absorb(index);
  state_ = Next();
}

double RandomStream::Exponential(double mean) { return -mean * std::log(Uniform()); }

double RandomStream::StandardNormal() {
  const double radius = std::sqrt(-2 * std::log(Uniform()));
  return radius * std::cos(2 * std::numbers::pi * Uniform());
}

}  // namespace fakefleet
