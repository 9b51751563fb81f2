#include "sim/policy/disciplines/volcano/division.h"

#include <utility>

namespace fakefleet {
namespace {

// Far more than the part of an amount that rounding can make up.
constexpr double kClearly = 1e-7;

}  // namespace

void Division::SetTotal(double total) {
  total_ = total;
  is_settled_ = has_rounds_ = false;
}

void Division::Set(std::size_t index, const QueueClaim& stated) {
  Claim& claim = claims_[index];
  const double weight = stated.request == 0 && stated.guarantee == 0 ? 0 : stated.weight;
  const double full = std::max(stated.guarantee, std::min(stated.cap, stated.request));
  if (claim.weight == weight && claim.guarantee == stated.guarantee && claim.full == full) return;
  claim = {.weight = weight, .guarantee = stated.guarantee, .full = full};
  claim.is_raised = claim.guarantee > first_round_ * weight;
  claim.is_full = Unbounded(claim) >= full;
  File(index);
  is_settled_ = has_rounds_ = false;
}

void Division::File(std::size_t index) {
  const Claim& claim = claims_[index];
  Sums sums{.weight = claim.weight, .fixed = claim.full};
  if (claim.full > claim.guarantee) {
    const double base = claim.is_raised ? claim.guarantee : 0;
    (claim.is_raised ? sums.guarantee.next : sums.guarantee.last_passed) = claim.guarantee / claim.weight;
    Edge& edge = claim.is_raised ? sums.raised_full : sums.plain_full;
    (claim.is_full ? edge.last_passed : edge.next) = (claim.full - base) / claim.weight;
    if (!claim.is_full) {
      sums.fixed = base;
      (claim.is_raised ? sums.raised_weight : sums.plain_weight) = claim.weight;
    }
  }
  sums_.Set(index, sums);
}

// The levels that would use up the total, if the claims that are taken for full are the right ones.
void Division::Level() {
  const Sums& sums = sums_.all();
  const double left = total_ - sums.fixed - first_round_ * sums.plain_weight;
  const double weight = sums.plain_weight + sums.raised_weight;
  levels_.later = left < 0 ? 0 : (weight > 0 ? left / weight : kUnlimited);
  levels_.all = first_round_ + levels_.later;
}

// A claim that is on the wrong side of full is counted for too much, so each correction can only raise the levels.
void Division::Settle() {
  if (std::exchange(is_settled_, true)) return;
  first_round_ = sums_.all().weight > 0 ? total_ / sums_.all().weight : 0;
  const auto correct = [this](bool Claim::* side, auto is_wrong) {
    Level();
    while (const std::optional<std::size_t> index = sums_.Find(is_wrong)) {
      claims_[*index].*side = !(claims_[*index].*side);
      File(*index);
      Level();
    }
  };
  correct(&Claim::is_raised, [this](const Sums& sums) {
    return sums.guarantee.last_passed > first_round_ || sums.guarantee.next <= first_round_;
  });
  correct(&Claim::is_full, [this](const Sums& sums) {
    return sums.plain_full.last_passed > levels_.all || sums.raised_full.last_passed > levels_.later;
  });
  correct(&Claim::is_full, [this](const Sums& sums) {
    return sums.plain_full.next < levels_.all || sums.raised_full.next < levels_.later;
  });
}

double Division::ByRounds(std::size_t index) {
  if (!std::exchange(has_rounds_, true)) {
    scratch_.clear();
    for (std::size_t i = 0; i < claims_.size(); ++i) {
      const Claim& claim = claims_[i];
      by_rounds_[i] = 0;
      if (claim.weight > 0) scratch_.push_back({claim.weight, claim.full, claim.guarantee, claim.full, &by_rounds_[i]});
    }
    DivideByWeight(total_, scratch_);
  }
  return by_rounds_[index];
}

bool Division::IsExact(std::size_t index) const {
  const Claim& claim = claims_[index];
  if (claim.full == claim.guarantee) return true;
  if (levels_.later == kUnlimited) return sums_.all().fixed < total_ * (1 - kClearly);
  return Unbounded(claim) > claim.full * (1 + kClearly);
}

bool Division::AreAlike(std::size_t a, std::size_t b) const {
  const Claim& one = claims_[a];
  const Claim& other = claims_[b];
  return one.weight == other.weight && one.guarantee == other.guarantee &&
         Unbounded(one) < std::min(one.full, other.full) * (1 - kClearly);
}

Division::Levels Division::LevelsFor(std::size_t index, double amount) const {
  const Claim& claim = claims_[index];
  if (amount > claim.full) return {};
  if (amount <= claim.guarantee) return {0, 0};
  return {(amount - claim.guarantee) / claim.weight, amount / claim.weight};
}

}  // namespace fakefleet
