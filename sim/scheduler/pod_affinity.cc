#include "sim/scheduler/pod_affinity.h"

#include <algorithm>

#include "models/scenario/namespaces.h"

namespace fakefleet {

bool AffinityRules::IsFirstOfItsKind() const {
  return wants_its_own_kind &&
         std::ranges::all_of(wanted, [](const DomainCount* count) { return count->total() == 0; });
}

Verdict AffinityRules::Filter(NodeId node) const {
  bool accompanied = true;

  for (const DomainCount* count : wanted) {
    if (!count->HasLabel(node)) return Verdict::kPodAffinity;
    accompanied &= count->Around(node) > 0;
  }
  if (!accompanied && !IsFirstOfItsKind()) return Verdict::kPodAffinity;
  for (const DomainCount* count : shunned) {
    if (count->Around(node) > 0) return Verdict::kPodAntiAffinity;
  }
  for (const DomainCount* count : shunned_by) {
    if (count->Around(node) > 0) return Verdict::kExistingAntiAffinity;
  }
  return Verdict::kFeasible;
}

bool AffinityRules::Score(std::span<const NodeId> feasible, std::span<std::int32_t> scores) const {
  if (std::ranges::none_of(credits, [](const Credit& credit) { return credit.count->total() > 0; })) return false;
  std::vector<std::int64_t> sums(feasible.size());
  for (const auto [count, weight] : credits) {
    for (std::size_t i = 0; i < feasible.size(); ++i) sums[i] += weight * count->Around(feasible[i]);
  }
  const auto [least, most] = std::ranges::minmax(sums);
  const auto range = static_cast<double>(most - least);
  for (std::size_t i = 0; i < feasible.size(); ++i) {
    scores[i] = most == least ? 0 : static_cast<std::int32_t>(100 * (static_cast<double>(sums[i] - least) / range));
  }
  return true;
}

std::vector<AffinityRulesMaker::HeldTerm> AffinityRulesMaker::TermsOf(const Shape& shape) {
  std::vector<HeldTerm> held;
  const auto add = [&](Sense sense, const std::vector<PodAffinityTerm>& terms) {
    for (PodAffinityTerm term : terms) {
      if (term.namespaces.empty() && !term.namespace_selector) term.namespaces = {shape.namespace_name};
      held.emplace_back(sense, std::move(term));
    }
  };
  add(Sense::kRequires, shape.pod->affinity.required);
  add(Sense::kForbids, shape.pod->anti_affinity.required);
  add(Sense::kPrefers, shape.pod->affinity.preferred);
  add(Sense::kDislikes, shape.pod->anti_affinity.preferred);
  return held;
}

void AffinityRulesMaker::LearnTerms() {
  for (; shapes_seen_ < cluster_.shapes().size(); ++shapes_seen_) {
    const Shape& shape = cluster_.shapes()[IdAt<ShapeId>(shapes_seen_)];
    for (HeldTerm& term : TermsOf(shape)) {
      if (shape.alias != kNo<AliasId> && CopyNames::RequiresOwnAlias(term.second.selector)) {
        AliasTerms& own = of_alias_.Reach(shape.alias);
        if (own.terms.try_emplace(std::move(term)).second && own.has_rules) ++known_terms_;
      } else if (held_terms_.try_emplace(std::move(term)).second) {
        ++known_terms_;
      }
    }
  }
}

bool AffinityRulesMaker::Selects(const PodAffinityTerm& term, const Shape& shape, const Scenario& scenario) {
  if (!term.selector || !term.selector->Matches(shape.pod->labels)) return false;
  if (std::ranges::find(term.namespaces, shape.namespace_name) != term.namespaces.end()) return true;
  return term.namespace_selector && term.namespace_selector->Matches(LabelsOfNamespace(scenario, shape.namespace_name));
}

const DomainCount* AffinityRulesMaker::PodsMatching(const std::vector<PodAffinityTerm>& terms, const std::string& label,
                                                    AliasId alias) {
  const DomainCount*& count = matching_[{terms, label}];
  if (count == nullptr) {
    const auto weight_of = [&scenario = cluster_.scenario(), terms](const Shape& shape) {
      return std::ranges::all_of(terms, [&](const auto& term) { return Selects(term, shape, scenario); }) ? 1 : 0;
    };
    const bool is_own = std::ranges::any_of(terms, CopyNames::RequiresOwnAlias, &PodAffinityTerm::selector);
    count = &counts_.Add(
        {.topology = &counts_.TopologyOf(label), .weight_of = weight_of, .alias = is_own ? alias : kNo<AliasId>});
  }
  return count;
}

const DomainCount* AffinityRulesMaker::HoldersOf(HeldTerms::value_type& held, AliasId alias) {
  const HeldTerm& term = held.first;
  const DomainCount*& count = held.second;
  if (count == nullptr) {
    const auto weight_of = [term](const Shape& shape) {
      return static_cast<std::int32_t>(std::ranges::count(TermsOf(shape), term));
    };
    count = &counts_.Add(
        {.topology = &counts_.TopologyOf(term.second.topology_key), .weight_of = weight_of, .alias = alias});
  }
  return count;
}

void AffinityRulesMaker::AddOwnTerms(const Shape& shape, AffinityRules& rules) {
  std::vector<PodAffinityTerm> required;
  for (const auto& [sense, term] : TermsOf(shape)) {
    if (sense == Sense::kRequires) {
      required.push_back(term);
    } else if (const DomainCount* count = PodsMatching({term}, term.topology_key, shape.alias);
               sense == Sense::kForbids) {
      rules.shunned.push_back(count);
    } else {
      rules.credits.push_back({count, sense == Sense::kPrefers ? term.weight : -term.weight});
    }
  }
  for (const PodAffinityTerm& term : required) {
    rules.wanted.push_back(PodsMatching(required, term.topology_key, shape.alias));
  }
  rules.wants_its_own_kind = !rules.wanted.empty() && rules.wanted.front()->Counts(shape);
}

void AffinityRulesMaker::AddOthersTerms(const Shape& shape, HeldTerms& terms, AliasId alias, AffinityRules& rules) {
  const SchedulerProfile& profile = *shape.profile;
  const bool is_scored = !profile.ignore_preferred_terms_of_existing_pods || !rules.credits.empty();
  for (auto& entry : terms) {
    const auto& [sense, term] = entry.first;
    if (!Selects(term, shape, cluster_.scenario())) continue;
    if (sense == Sense::kForbids) {
      rules.shunned_by.push_back(HoldersOf(entry, alias));
      continue;
    }
    const std::int64_t liking = sense == Sense::kPrefers ? term.weight : -term.weight;
    const std::int64_t weight = sense == Sense::kRequires ? profile.hard_pod_affinity_weight : liking;
    if (is_scored && weight != 0) rules.credits.push_back({HoldersOf(entry, alias), weight});
  }
}

AffinityRules AffinityRulesMaker::For(const Shape& shape) {
  const AliasId alias = shape.alias;
  AffinityRules rules;
  if (KnownTerms() == 0 && alias == kNo<AliasId>) return rules;
  AddOwnTerms(shape, rules);
  AddOthersTerms(shape, held_terms_, kNo<AliasId>, rules);
  if (alias != kNo<AliasId>) {
    AliasTerms& own = of_alias_.Reach(alias);
    own.has_rules = true;
    AddOthersTerms(shape, own.terms, alias, rules);
  }
  if (!shape.profile->filters[Plugin::kInterPodAffinity]) rules = {.credits = rules.credits};
  if (shape.profile->weights[Plugin::kInterPodAffinity] == 0) rules.credits.clear();
  return rules;
}

}  // namespace fakefleet
