#include "sim/scheduler/index/scan_kernel.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace fakefleet {
namespace {

// The compiler's portable vectors: four lanes are SSE2 or NEON, eight are AVX2.
struct FourLanes {
  using Ints = std::int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
};
struct EightLanes {
  using Ints = std::int32_t __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
};

// More than the rounding error of a float near 100, so that truncating never goes below the exact score.
constexpr float kSlack = 2e-4F;

struct UsualTerms {
  std::array<ScanPlan::Need, 4> needs;
  std::array<ScanPlan::Term, 2> fit, balance;
};

// Everything is inlined into a caller that is compiled for the right width, and vectors go by reference because the
// calling convention for wide ones depends on that.
template <typename Lanes>
struct Kernel {
  using Ints = Lanes::Ints;
  using Floats = Lanes::Floats;
  static constexpr std::size_t kWidth = sizeof(Ints) / sizeof(std::int32_t);

  [[gnu::always_inline]] static void PercentUsed(const ScanPlan::Term& term, std::size_t row, Floats& percent) {
    Floats per_unit;
    std::memcpy(&percent, term.percent_used + row, sizeof percent);
    std::memcpy(&per_unit, term.percent_per_unit + row, sizeof per_unit);
    percent += per_unit * term.request;
    percent = percent < 100 ? percent : 100;
  }

  // Nearly every pod has the same few terms, and with their number fixed the loops unroll and they stay in registers.
  [[gnu::always_inline]] static ScanResult Scan(const ScanPlan& plan, std::size_t first, std::size_t count,
                                                std::int32_t* bounds) {
    if (plan.needs.size() != 4 || plan.fit.size() != 2 || plan.balance.empty())
      return Scan(plan, plan, first, count, bounds);
    const std::array needs{plan.needs[0], plan.needs[1], plan.needs[2], plan.needs[3]};
    const auto is_same_use = [&](std::size_t i) {
      return plan.fit[i].percent_used == plan.balance[i].percent_used && plan.fit[i].request == plan.balance[i].request;
    };
    const std::array fit{plan.fit[0], plan.fit[1]};
    // Given the same terms twice, the compiler works out each percentage once.
    if (is_same_use(0) && is_same_use(1)) return Scan(plan, UsualTerms{needs, fit, fit}, first, count, bounds);
    return Scan(plan, UsualTerms{needs, fit, {plan.balance[0], plan.balance[1]}}, first, count, bounds);
  }

  template <typename Terms>
  [[gnu::always_inline]] static ScanResult Scan(const ScanPlan& plan, const Terms& terms, std::size_t first,
                                                std::size_t count, std::int32_t* __restrict bounds) {
    float weights = 0;
    for (const ScanPlan::Term& term : plan.fit) weights += term.weight;
    const float per_weight = weights > 0 ? 1 / weights : 0;
    const float base = plan.most_allocated ? kSlack : 100 + kSlack;
    const float sign = plan.most_allocated ? 1 : -1;
    Ints lane{};
    for (std::size_t i = 0; i < kWidth; ++i) lane[i] = static_cast<std::int32_t>(i);

    Ints fitting{};
    Ints tops = Ints{} + kUnfit;
    for (std::size_t done = 0; done < count; done += kWidth) {
      const std::size_t row = first + done;
      Ints fits = lane < static_cast<std::int32_t>(count - done);

#pragma GCC unroll 4
      for (const ScanPlan::Need& need : terms.needs) {
        Ints free;
        std::memcpy(&free, need.free + row, sizeof free);
        fits &= free > need.amount - 1;
      }
      Floats sum{};
#pragma GCC unroll 2
      for (const ScanPlan::Term& term : terms.fit) {
        Floats percent;
        PercentUsed(term, row, percent);
        sum += __builtin_convertvector(__builtin_convertvector(base + sign * percent, Ints), Floats) * term.weight;
      }
      Ints score = __builtin_convertvector(sum * per_weight + kSlack, Ints) * plan.fit_weight + plan.constant;
      if (!terms.balance.empty()) {
        Floats one;
        Floats other;
        PercentUsed(terms.balance[0], row, one);
        PercentUsed(terms.balance[1], row, other);
        const Floats gap = one > other ? one - other : other - one;
        score += __builtin_convertvector((100 + kSlack) - gap * 0.5F, Ints) * plan.balance_weight;
      }
      score |= ~fits;
      fitting -= fits;
      tops = score > tops ? score : tops;
      std::memcpy(bounds + done, &score, sizeof score);
    }
    ScanResult result;
    for (std::size_t i = 0; i < kWidth; ++i) {
      result.fitting += static_cast<std::size_t>(fitting[i]);
      result.top = std::max<std::int32_t>(result.top, tops[i]);
    }
    return result;
  }

  [[gnu::always_inline]] static std::int32_t Top(std::span<std::int32_t> scores,
                                                 std::vector<std::uint32_t>& positions) {
    std::fill_n(scores.data() + scores.size(), kScanPadding, kUnfit);
    Ints tops = Ints{} + kUnfit;
    for (std::size_t row = 0; row < scores.size(); row += kWidth) {
      Ints some;
      std::memcpy(&some, scores.data() + row, sizeof some);
      tops = some > tops ? some : tops;
    }
    std::int32_t top = kUnfit;
    for (std::size_t i = 0; i < kWidth; ++i) top = std::max<std::int32_t>(top, tops[i]);

    positions.clear();
    if (top == kUnfit) return top;
    for (std::size_t block = 0; block < scores.size(); block += kScanPadding) {
      Ints hits{};
      for (std::size_t row = block; row < block + kScanPadding; row += kWidth) {
        Ints some;
        std::memcpy(&some, scores.data() + row, sizeof some);
        hits |= some == top;
      }
      std::array<std::uint64_t, kWidth / 2> words{};
      std::memcpy(words.data(), &hits, sizeof hits);
      std::uint64_t any = 0;
      for (const std::uint64_t word : words) any |= word;
      if (any == 0) continue;
      std::array<std::uint32_t, kScanPadding + 1> found{};
      std::size_t count = 0;
      for (std::size_t row = block; row < block + kScanPadding; ++row) {
        found[count] = static_cast<std::uint32_t>(row);
        count += *(scores.data() + row) == top ? 1 : 0;
      }
      positions.insert(positions.end(), found.data(), found.data() + count);
    }
    return top;
  }
};

#ifdef __x86_64__
[[gnu::target("avx2")]] ScanResult ScanWide(const ScanPlan& plan, std::size_t first, std::size_t count,
                                            std::int32_t* bounds) {
  return Kernel<EightLanes>::Scan(plan, first, count, bounds);
}
[[gnu::target("avx2")]] std::int32_t TopWide(std::span<std::int32_t> scores, std::vector<std::uint32_t>& positions) {
  return Kernel<EightLanes>::Top(scores, positions);
}
#endif

}  // namespace

ScanResult ScanRows(const ScanPlan& plan, std::size_t first, std::size_t count, std::int32_t* bounds) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return ScanWide(plan, first, count, bounds);
#endif
  return Kernel<FourLanes>::Scan(plan, first, count, bounds);
}

std::int32_t FindTop(std::span<std::int32_t> scores, std::vector<std::uint32_t>& positions) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return TopWide(scores, positions);
#endif
  return Kernel<FourLanes>::Top(scores, positions);
}

}  // namespace fakefleet
