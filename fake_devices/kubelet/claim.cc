#include "fake_devices/kubelet/claim.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace fakefleet {
namespace {

using Positions = Claim::Positions;

constexpr std::size_t kWordBits = 64;
constexpr std::uint64_t kFullWord = ~std::uint64_t{0};

// Both are sorted, and `into` stays so.
void Unite(Positions& into, const Positions& more) {
  for (const std::size_t position : more) {
    const auto place = std::ranges::lower_bound(into, position);
    if (place == into.end() || *place != position) into.insert(place, position);
  }
}

void Subtract(Positions& from, const Positions& sorted) {
  if (sorted.empty()) return;
  std::erase_if(from, [&](std::size_t position) { return std::ranges::binary_search(sorted, position); });
}

}  // namespace

bool Claim::IsTaken(std::size_t position) const {
  return in_use_.Has(range_.Id(position)) || std::ranges::binary_search(held_, position);
}

Positions Claim::Free(std::size_t most) const {
  const std::size_t first = range_.first;
  const std::size_t end = first + range_.size;
  const std::size_t enough = std::min(most + held_.size(), range_.size);
  Positions free(enough);
  std::size_t found = 0;
  for (std::size_t base = first - (first % kWordBits); base < end && found < enough; base += kWordBits) {
    std::uint64_t bits = table_.healthy().word(base / kWordBits) & ~in_use_.word(base / kWordBits);
    if (base < first) bits &= kFullWord << (first - base);
    if (end - base < kWordBits) bits &= ~(kFullWord << (end - base));
    for (; bits != 0 && found < enough; bits &= bits - 1) {
      free[found++] = base + static_cast<std::size_t>(std::countr_zero(bits)) - first;
    }
  }
  free.resize(found);
  Subtract(free, held_);
  free.resize(std::min(free.size(), most));
  return free;
}

std::optional<std::size_t> Claim::NumaIndex(std::size_t position) const {
  const std::int32_t numa_node = table_.devices()[range_.Id(position)].numa_node;
  if (numa_node < 0) return std::nullopt;
  return static_cast<std::size_t>(std::ranges::find(table_.numa_nodes(), numa_node) - table_.numa_nodes().begin());
}

void Claim::Pin(std::span<const DeviceId> devices) {
  for (const DeviceId id : devices) {
    if (range_.Has(id)) Unite(held_, {Index(id) - range_.first});
  }
  // As if an init container had left them, so that the pod holds no more devices than the scheduler booked.
  reusable_ = held_;
  is_pinned_ = !held_.empty();
}

Positions Claim::Choose(Positions free, Positions chosen, std::size_t count, NumaMask mask) const {
  if (mask != 0 && range_.has_numa_nodes) {
    Positions aligned = free;
    std::erase_if(aligned, [&](std::size_t position) {
      const std::optional<std::size_t> index = NumaIndex(position);
      return !index || (mask >> *index & 1U) == 0;
    });
    if (chosen.size() + aligned.size() > count) {
      free = std::move(aligned);
    } else {
      Unite(chosen, aligned);
    }
  }
  if (chosen.size() == count) return chosen;
  Unite(free, chosen);
  if (free.size() == count) return free;  // Always so without a plugin.
  chosen = range_.plugin->Prefer(free, chosen, count);
  std::ranges::sort(chosen);
  return chosen;
}

std::optional<std::string> Claim::Take(ContainerKind kind, std::size_t count, NumaMask mask) {
  if (range_.healthy == 0) {
    return fmt::format("no healthy devices present; cannot allocate unhealthy devices {}", range_.resource);
  }
  Positions chosen = reusable_;
  chosen.resize(std::min(chosen.size(), count));
  if (const std::size_t needed = count - chosen.size(); needed > 0) {
    Positions free = Free(range_.plugin ? range_.size : needed);
    if (free.size() < needed) {
      return fmt::format("requested number of devices unavailable for {}. Requested: {}, Available: {}",
                         range_.resource, needed, free.size());
    }
    chosen = Choose(std::move(free), std::move(chosen), count, mask);
  }
  if (range_.plugin) {
    if (const auto error = range_.plugin->Allocate(chosen)) return "rpc error: code = Unknown desc = " + *error;
  }
  if (kind == ContainerKind::kInit) {
    Unite(reusable_, chosen);
  } else {
    Subtract(reusable_, chosen);
  }
  if (held_.empty()) {
    held_ = std::move(chosen);
  } else {
    Unite(held_, chosen);
  }
  return std::nullopt;
}

void Claim::TakeWhatIsLeft(std::size_t count) {
  if (held_.size() < count) Unite(held_, Free(count - held_.size()));
  for (std::size_t position = 0; position < range_.size && held_.size() < count; ++position) {
    if (!IsTaken(position)) Unite(held_, {position});
  }
}

std::optional<NumaDemand> Claim::Demand(std::size_t count) const {
  if (!range_.has_numa_nodes || is_pinned_) return std::nullopt;
  NumaDemand demand{.wanted = count};
  for (std::size_t position = 0; position < range_.size; ++position) {
    const std::optional<std::size_t> index = NumaIndex(position);
    if (!index) continue;
    ++demand.total[*index];
    if (std::ranges::binary_search(reusable_, position)) {
      demand.reused |= NumaMask{1} << *index;
      ++demand.usable[*index];
    } else if (table_.healthy().Has(range_.Id(position)) && !IsTaken(position)) {
      ++demand.usable[*index];
    }
  }
  return demand;
}

}  // namespace fakefleet
