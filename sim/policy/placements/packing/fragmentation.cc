#include "sim/policy/placements/packing/fragmentation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fakefleet {
namespace {

// With weights that are not whole numbers, rounding could turn no change into a slight rise, which scores 49.
constexpr double kNoChange = 1e-7;

}  // namespace

double Fragmentation::FittingPods::OnCard(std::int64_t free) const {
  return static_cast<double>(free) * of_one_card[static_cast<std::size_t>(free)];
}

double Fragmentation::FittingPods::OnIdle(std::int64_t idle) const {
  double weight = of_one_card.back();
  for (const auto& [cards, more] : of_several_cards) {
    if (cards > idle) break;
    weight += more;
  }
  return static_cast<double>(idle * kIdleCard) * weight;
}

double Fragmentation::FittingPods::On(const NodeCards& node) const {
  double usable = OnIdle(node.idle);
  for (const FreeCard card : node.choices) {
    if (card.free < kIdleCard) usable += OnCard(card.free);
  }
  return usable;
}

double Fragmentation::FittingPods::LostTo(const PackingRequest& request, std::int64_t idle, std::int64_t free) const {
  const double before = free < kIdleCard ? OnCard(free) : OnIdle(idle) - OnIdle(idle - request.cards);
  return before - (request.is_fraction() ? OnCard(free - request.milli) : 0);
}

Fragmentation::Fragmentation(std::vector<WeightedRequest> typical) : typical_(std::move(typical)) {
  for (const auto& [request, weight] : typical_) {
    total_weight_ += weight;
    if (request.cards > 0) cpu_steps_.push_back(request.cpu);
  }
  std::ranges::sort(cpu_steps_);
  cpu_steps_.erase(std::unique(cpu_steps_.begin(), cpu_steps_.end()), cpu_steps_.end());
  if (typical_.empty()) total_weight_ = 1;
}

EligibilityId Fragmentation::Intern(const std::vector<bool>& allowed) {
  const auto [entry, is_new] = eligibility_ids_.try_emplace(allowed);
  if (is_new)
    entry->second = eligibilities_.Add({allowed, std::vector<std::unique_ptr<FittingPods>>(cpu_steps_.size() + 1)});
  return entry->second;
}

const Fragmentation::FittingPods& Fragmentation::FittingOn(EligibilityId id, std::int64_t cpu) {
  const auto step = static_cast<std::size_t>(std::ranges::upper_bound(cpu_steps_, cpu) - cpu_steps_.begin());
  std::unique_ptr<FittingPods>& fitting = eligibilities_[id].by_cpu_step[step];
  if (!fitting) fitting = CountFitting(eligibilities_[id], cpu);
  return *fitting;
}

std::unique_ptr<Fragmentation::FittingPods> Fragmentation::CountFitting(const Eligibility& eligibility,
                                                                        std::int64_t cpu) const {
  auto fitting = std::make_unique<FittingPods>();
  for (std::size_t i = 0; i < typical_.size(); ++i) {
    const auto& [request, weight] = typical_[i];
    if (!eligibility.allowed[i] || request.cpu > cpu) continue;
    if (request.cards == 1) fitting->of_one_card[static_cast<std::size_t>(request.milli)] += weight;
    if (request.cards > 1) fitting->of_several_cards[request.cards] += weight;
  }
  std::partial_sum(fitting->of_one_card.begin(), fitting->of_one_card.end(), fitting->of_one_card.begin());
  return fitting;
}

double Fragmentation::Of(const NodeCards& node) {
  return static_cast<double>(node.gpu) - (FittingOn(node.eligibility, node.cpu).On(node) / total_weight_);
}

std::pair<double, const Fragmentation::FittingPods&> Fragmentation::FallByCpu(const NodeCards& node,
                                                                              const PackingRequest& request) {
  const FittingPods& before = FittingOn(node.eligibility, node.cpu);
  const FittingPods& after = FittingOn(node.eligibility, node.cpu - request.cpu);
  const double lost_to_cpu = &before == &after ? 0 : before.On(node) - after.On(node);
  return {(static_cast<double>(request.demand()) * total_weight_) - lost_to_cpu, after};
}

std::int32_t Fragmentation::ScoreOfFall(double weighted_fall) const {
  const double fall = weighted_fall / total_weight_;
  return std::abs(fall) < kNoChange ? 50 : static_cast<std::int32_t>(100 / (1 + std::exp(-fall / kIdleCard)));
}

std::int32_t Fragmentation::Score(const NodeCards& node, const PackingRequest& request) {
  const auto [fall, fitting] = FallByCpu(node, request);
  std::optional<double> least_lost;
  if (request.is_fraction()) {
    for (const FreeCard card : node.choices) {
      if (card.free < request.milli) continue;
      const double lost = fitting.LostTo(request, node.idle, card.free);
      least_lost = std::min(lost, least_lost.value_or(lost));
    }
  }
  return ScoreOfFall(fall - (least_lost ? *least_lost : fitting.LostTo(request, node.idle, kIdleCard)));
}

std::optional<FreeCard> Fragmentation::CardFor(const NodeCards& node, const PackingRequest& request) {
  const std::int32_t best = Score(node, request);
  const auto [fall, fitting] = FallByCpu(node, request);
  for (const FreeCard card : node.choices) {
    if (card.free >= request.milli && ScoreOfFall(fall - fitting.LostTo(request, node.idle, card.free)) == best) {
      return card;
    }
  }
  return std::nullopt;
}

}  // namespace fakefleet
