#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "sim/policy/disciplines/volcano/deserved.h"
#include "sim/policy/disciplines/volcano/summary_tree.h"

namespace fakefleet {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// Keeps DivideByWeight's answer, but for rounding, at a logarithmic cost for each claim that changes.
//
// Its first round gives each claim the same amount per weight, or its guarantee if that is more. The later rounds
// together add one more amount per weight to every claim that is not yet full. So two numbers describe every share.
class Division {
 public:
  // Amounts per weight: of the later rounds, and of all.
  struct Levels {
    double later = kUnlimited, all = kUnlimited;
    bool operator==(const Levels&) const = default;
    friend Levels operator+(Levels a, Levels b) { return {std::min(a.later, b.later), std::min(a.all, b.all)}; }
  };

  explicit Division(std::size_t claims) : claims_(claims), sums_(claims), by_rounds_(claims) {}

  // Call Settle after these, before anything is read.
  void SetTotal(double total);
  void Set(std::size_t index, const QueueClaim& stated);
  void Settle();

  [[nodiscard]] double Of(std::size_t index) const { return std::min(claims_[index].full, Unbounded(claims_[index])); }
  // What DivideByWeight gives, to the last bit. The first call after a change goes through all the claims.
  double ByRounds(std::size_t index);
  // Whether the two are sure to be the same.
  [[nodiscard]] bool IsExact(std::size_t index) const;
  // Whether both claims are well short of full and differ in nothing else, so that either way they get the same.
  [[nodiscard]] bool AreAlike(std::size_t a, std::size_t b) const;

  [[nodiscard]] Levels levels() const { return levels_; }
  // The claim gets less than the amount for as long as both levels are below these. Unlimited if it always does.
  [[nodiscard]] Levels LevelsFor(std::size_t index, double amount) const;

 private:
  struct Claim {
    double weight = 0, guarantee = 0, full = 0;
    bool is_raised = false;  // The first round gave it its guarantee.
    bool is_full = true;
    bool operator==(const Claim&) const = default;
  };
  // Where claims change sides, as a level rises.
  struct Edge {
    double last_passed = -kUnlimited, next = kUnlimited;
    bool operator==(const Edge&) const = default;
    friend Edge operator+(Edge a, Edge b) { return {std::max(a.last_passed, b.last_passed), std::min(a.next, b.next)}; }
  };
  struct Sums {
    double weight = 0, plain_weight = 0, raised_weight = 0;  // The last two, of claims that are not full.
    double fixed = 0;                                        // What depends on no level.
    Edge guarantee, plain_full, raised_full;
    bool operator==(const Sums&) const = default;
    friend Sums operator+(const Sums& a, const Sums& b) {
      return {a.weight + b.weight,
              a.plain_weight + b.plain_weight,
              a.raised_weight + b.raised_weight,
              a.fixed + b.fixed,
              a.guarantee + b.guarantee,
              a.plain_full + b.plain_full,
              a.raised_full + b.raised_full};
    }
  };

  [[nodiscard]] double Unbounded(const Claim& claim) const {
    if (claim.weight == 0) return 0;
    return std::max(claim.guarantee + levels_.later * claim.weight, levels_.all * claim.weight);
  }
  void File(std::size_t index);
  void Level();

  std::vector<Claim> claims_;
  SummaryTree<Sums> sums_;
  double total_ = 0, first_round_ = 0;
  Levels levels_;
  std::vector<double> by_rounds_;
  std::vector<QueueClaim> scratch_;
  bool is_settled_ = true, has_rounds_ = false;
};

}  // namespace fakefleet
