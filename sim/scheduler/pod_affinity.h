#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/scheduler/domain_counts.h"
#include "sim/scheduler/verdict.h"

namespace fakefleet {

// InterPodAffinity for one shape. It reads other nodes, through counts per domain.
struct AffinityRules {
  struct Credit {
    const DomainCount* count;
    std::int64_t weight;
  };
  std::vector<const DomainCount*> wanted;      // For each required term: pods that match them all.
  bool wants_its_own_kind = false;             // Then the first of them may go anywhere.
  std::vector<const DomainCount*> shunned;     // Pods that it must keep away from.
  std::vector<const DomainCount*> shunned_by;  // Pods that must be kept away from it.
  std::vector<Credit> credits;

  [[nodiscard]] bool filters() const { return !wanted.empty() || !shunned.empty() || !shunned_by.empty(); }
  [[nodiscard]] bool IsFirstOfItsKind() const;
  [[nodiscard]] Verdict Filter(NodeId node) const;
  // Sets `scores`, 0 to 100, for the feasible nodes. Returns false if the plugin is skipped.
  bool Score(std::span<const NodeId> feasible, std::span<std::int32_t> scores) const;
};

// Makes AffinityRules, sharing counts between shapes with like terms.
class AffinityRulesMaker {
 public:
  AffinityRulesMaker(const Cluster& cluster, DomainCounts& counts) : cluster_(cluster), counts_(counts) {}

  // Other pods' terms bear on a pod too, so rules must be made again whenever this number has changed. Terms that
  // concern only one alias are left out of it, unless they come after rules were made for that alias.
  std::size_t KnownTerms() {
    if (shapes_seen_ != cluster_.shapes().size()) LearnTerms();
    return known_terms_;
  }
  AffinityRules For(const Shape& shape);

 private:
  enum class Sense : std::uint8_t { kRequires, kForbids, kPrefers, kDislikes };
  using HeldTerm = std::pair<Sense, PodAffinityTerm>;
  using HeldTerms = std::map<HeldTerm, const DomainCount*>;  // The count is made when a pod first needs it.
  struct AliasTerms {
    HeldTerms terms;
    bool has_rules = false;
  };

  // With its owner's namespace filled in where the term names none.
  static std::vector<HeldTerm> TermsOf(const Shape& shape);
  void LearnTerms();
  static bool Selects(const PodAffinityTerm& term, const Shape& shape, const Scenario& scenario);
  const DomainCount* PodsMatching(const std::vector<PodAffinityTerm>& terms, const std::string& label, AliasId alias);
  const DomainCount* HoldersOf(HeldTerms::value_type& held, AliasId alias);
  void AddOwnTerms(const Shape& shape, AffinityRules& rules);
  // `terms` are those that concern only `alias`; with kNo, all the others.
  void AddOthersTerms(const Shape& shape, HeldTerms& terms, AliasId alias, AffinityRules& rules);

  const Cluster& cluster_;
  DomainCounts& counts_;
  std::size_t shapes_seen_ = 0, known_terms_ = 0;
  HeldTerms held_terms_;
  IdVector<AliasId, AliasTerms> of_alias_;
  std::map<std::pair<std::vector<PodAffinityTerm>, std::string>, const DomainCount*> matching_;
};

}  // namespace fakefleet
