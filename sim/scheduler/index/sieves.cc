#include "sim/scheduler/index/sieves.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

// All sieves together cover at most so many nodes, at a few bytes each.
constexpr std::size_t kMostSievedNodes = std::size_t{1} << 23;
// Rough costs for one node, in nanoseconds.
constexpr std::int64_t kUpdateCost = 50, kComparingCost = 20, kFilteringCost = 5;

}  // namespace

const Sieve* Sieves::For(const ShapePlugins& plugins, std::size_t rows) {
  Account& account = accounts_.Reach(plugins.id());
  const std::size_t nodes = cluster_.nodes().size();
  const std::int64_t build_cost = static_cast<std::int64_t>(nodes) * kUpdateCost;
  const ChangeLog::Position now = cluster_.changes().end();
  const auto updates = static_cast<std::int64_t>(now - std::exchange(account.asked_at, now));
  const std::int64_t row_cost = plugins.scores_by_neighbours() ? kComparingCost : kFilteringCost;
  account.savings += static_cast<std::int64_t>(rows) * row_cost - updates * kUpdateCost;
  account.savings = std::clamp<std::int64_t>(account.savings, 0, build_cost);
  if (account.sieve && (account.savings == 0 || !account.sieve->IsValid())) Drop(plugins.id());
  if (!account.sieve) {
    if (account.savings < build_cost) return nullptr;
    if (sieved_.size() * nodes > kMostSievedNodes) {
      Drop(std::ranges::min(sieved_, {}, [&](ShapeId shape) { return accounts_[shape].asked_at; }));
    }
    account.sieve = std::make_unique<Sieve>(plugins, cluster_, sampling_, layouts_);
    sieved_.push_back(plugins.id());
  }
  account.sieve->Refresh();
  return account.sieve.get();
}

void Sieves::Drop(ShapeId shape) {
  accounts_[shape].sieve.reset();
  accounts_[shape].savings = 0;
  std::erase(sieved_, shape);
}

}  // namespace fakefleet
