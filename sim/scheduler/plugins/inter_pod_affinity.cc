#include <fmt/format.h>

#include "models/scenario/scenario.h"
#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"

namespace fakefleet {
namespace {

constexpr FilterReason kAffinityUnmet{"node(s) didn't match pod affinity rules", FilterReason::Cause::kUnresolvable};
constexpr FilterReason kAntiAffinity{"node(s) didn't match pod anti-affinity rules", FilterReason::Cause::kConflict};
constexpr FilterReason kExistingAntiAffinity{"node(s) didn't satisfy existing pods anti-affinity rules",
                                             FilterReason::Cause::kConflict};

// "pods with app=web per kubernetes.io/hostname"
std::string SpellTerm(const PodAffinityTerm& term) {
  const LabelSelector selector = term.selector.value_or(LabelSelector{});
  std::vector<std::string> tests;
  tests.reserve(selector.requirements.size());
  for (const Requirement& each : selector.requirements) tests.push_back(Spell(each));
  return fmt::format("pods{}{} per {}", tests.empty() ? "" : " with ", fmt::join(tests, ", "), term.topology_key);
}

// The counts that bear on one shape.
struct AffinityCounts {
  struct Weighted {
    const DomainCount* count;
    std::int64_t weight;
  };
  std::vector<const DomainCount*> affinity;       // For each required term: the pods that match them all.
  std::vector<const DomainCount*> anti_affinity;  // For each required term: the pods that match it.
  std::vector<const DomainCount*> existing;       // The pods whose anti-affinity selects this one.
  std::vector<Weighted> scored;
};

// Every pod's terms. It shares counts between the shapes with like terms.
class AffinityTerms {
 public:
  explicit AffinityTerms(PluginHandle& handle) : cluster_(handle.cluster()), counts_(handle.counts()) {}

  // Other pods' terms bear on a pod too, so its counts must be listed again whenever this number has changed. Terms
  // that concern only one alias are left out of it, unless they come after counts were listed for that alias.
  std::size_t KnownTerms() {
    for (; shapes_seen_ < cluster_.shapes().size(); ++shapes_seen_) {
      const Shape& shape = cluster_.shapes()[IdAt<ShapeId>(shapes_seen_)];
      for (HeldTerm& term : TermsOf(shape)) {
        if (shape.alias != kNo<AliasId> && CopyNames::RequiresOwnAlias(term.second.selector)) {
          AliasTerms& own = of_alias_.Reach(shape.alias);
          if (own.terms.try_emplace(std::move(term)).second && own.is_listed) ++known_terms_;
        } else if (held_terms_.try_emplace(std::move(term)).second) {
          ++known_terms_;
        }
      }
    }
    return known_terms_;
  }

  AffinityCounts For(const Shape& shape) {
    const AliasId alias = shape.alias;
    AffinityCounts found;
    if (KnownTerms() == 0 && alias == kNo<AliasId>) return found;
    AddOwnTerms(shape, found);
    AddOthersTerms(shape, held_terms_, kNo<AliasId>, found);
    if (alias != kNo<AliasId>) {
      AliasTerms& own = of_alias_.Reach(alias);
      own.is_listed = true;
      AddOthersTerms(shape, own.terms, alias, found);
    }
    if (!shape.profile->filters[Plugin::kInterPodAffinity]) found = {.scored = found.scored};
    if (shape.profile->weights[Plugin::kInterPodAffinity] == 0) found.scored.clear();
    return found;
  }

 private:
  enum class Sense : std::uint8_t { kRequires, kForbids, kPrefers, kDislikes };
  using HeldTerm = std::pair<Sense, PodAffinityTerm>;
  using HeldTerms = std::map<HeldTerm, const DomainCount*>;  // The count is made when a pod first needs it.
  struct AliasTerms {
    HeldTerms terms;
    bool is_listed = false;
  };

  // With its owner's namespace filled in where the term names none.
  static std::vector<HeldTerm> TermsOf(const Shape& shape) {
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

  static bool Selects(const PodAffinityTerm& term, const Shape& shape, const Scenario& scenario) {
    if (!term.selector || !term.selector->Matches(shape.pod->labels)) return false;
    if (std::ranges::find(term.namespaces, shape.namespace_name) != term.namespaces.end()) return true;
    return term.namespace_selector &&
           term.namespace_selector->Matches(LabelsOfNamespace(scenario, shape.namespace_name));
  }

  const DomainCount* PodsMatching(const std::vector<PodAffinityTerm>& terms, const std::string& label, AliasId alias) {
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

  const DomainCount* HoldersOf(HeldTerms::value_type& held, AliasId alias) {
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

  void AddOwnTerms(const Shape& shape, AffinityCounts& found) {
    std::vector<PodAffinityTerm> required;
    for (const auto& [sense, term] : TermsOf(shape)) {
      if (sense == Sense::kRequires) {
        required.push_back(term);
      } else if (const DomainCount* count = PodsMatching({term}, term.topology_key, shape.alias);
                 sense == Sense::kForbids) {
        found.anti_affinity.push_back(count);
      } else {
        found.scored.push_back({count, sense == Sense::kPrefers ? term.weight : -term.weight});
      }
    }
    for (const PodAffinityTerm& term : required) {
      found.affinity.push_back(PodsMatching(required, term.topology_key, shape.alias));
    }
  }

  // `terms` are those that concern only `alias`; with kNo, all the others.
  void AddOthersTerms(const Shape& shape, HeldTerms& terms, AliasId alias, AffinityCounts& found) {
    const SchedulerProfile& profile = *shape.profile;
    const bool is_scored = !profile.ignore_preferred_terms_of_existing_pods || !found.scored.empty();
    for (auto& entry : terms) {
      const auto& [sense, term] = entry.first;
      if (!Selects(term, shape, cluster_.scenario())) continue;
      if (sense == Sense::kForbids) {
        found.existing.push_back(HoldersOf(entry, alias));
        continue;
      }
      const std::int64_t liking = sense == Sense::kPrefers ? term.weight : -term.weight;
      const std::int64_t weight = sense == Sense::kRequires ? profile.hard_pod_affinity_weight : liking;
      if (is_scored && weight != 0) found.scored.push_back({HoldersOf(entry, alias), weight});
    }
  }

  const Cluster& cluster_;
  DomainCounts& counts_;
  std::size_t shapes_seen_ = 0, known_terms_ = 0;
  HeldTerms held_terms_;
  IdVector<AliasId, AliasTerms> of_alias_;
  std::map<std::pair<std::vector<PodAffinityTerm>, std::string>, const DomainCount*> matching_;
};

class InterPodAffinity : public ShapePlugin {
 public:
  InterPodAffinity(const Shape& shape, PluginHandle& handle)
      : ShapePlugin(shape, handle), counts_(handle.Shared<AffinityTerms>().For(shape)) {
    const auto counts_itself = [&](const DomainCount* count) { return count->Counts(shape); };
    traits_ = {.filters = !counts_.affinity.empty() || !counts_.anti_affinity.empty() || !counts_.existing.empty(),
               .scoring = counts_.scored.empty() ? Scoring::kNone : Scoring::kNormalised,
               .waits_for_pods = !counts_.affinity.empty(),
               .keeps_apart = std::ranges::any_of(counts_.anti_affinity, counts_itself)};
    matches_itself_ = traits_.waits_for_pods && counts_itself(counts_.affinity.front());
  }

  Verdict Filter(NodeAs node) const override {
    const auto has_any = [&](const DomainCount* count) { return count->Around(node.node) > 0; };
    if (!MeetsAffinity(node.node)) return kAffinityUnmet;
    if (std::ranges::any_of(counts_.anti_affinity, has_any)) return kAntiAffinity;
    return std::ranges::any_of(counts_.existing, has_any) ? kExistingAntiAffinity : Verdict::kFeasible;
  }
  void ListBounds(std::vector<CountBound>& bounds) const override {
    for (const DomainCount* count : counts_.affinity) bounds.push_back(AffinityBound(count));
    for (const auto* counts : {&counts_.anti_affinity, &counts_.existing}) {
      for (const DomainCount* count : *counts) bounds.push_back({.count = count, .most = 0});
    }
  }
  bool WaitsFor(const Shape& other) const override { return counts_.affinity.front()->Counts(other); }

  void ListScoredCounts(std::vector<ScoredCount>& counts) const override {
    for (const auto [count, weight] : counts_.scored) counts.push_back({count, &count->topology()});
  }
  bool ScoreAll(std::span<const NodeId> feasible, std::span<std::int32_t> scores,
                std::span<const std::size_t> /*domains*/) const override {
    if (std::ranges::none_of(counts_.scored, [](const auto& each) { return each.count->total() > 0; })) return false;
    std::vector<std::int64_t> sums(feasible.size());
    for (const auto [count, weight] : counts_.scored) {
      for (std::size_t i = 0; i < feasible.size(); ++i) sums[i] += weight * count->Around(feasible[i]);
    }
    const auto [least, most] = std::ranges::minmax(sums);
    const auto range = static_cast<double>(most - least);
    for (std::size_t i = 0; i < feasible.size(); ++i) {
      scores[i] = most == least ? 0 : static_cast<std::int32_t>(100 * (static_cast<double>(sums[i] - least) / range));
    }
    return true;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    const auto& [node, verdict, shortages, pod] = rejection;
    if (verdict == kExistingAntiAffinity) return {"a pod here or nearby has an anti-affinity that selects this one"};
    const bool is_affinity = verdict == kAffinityUnmet;
    std::vector<std::string> parts;
    for (const PodAffinityTerm& term : is_affinity ? pod.affinity.required : BrokenAntiAffinity(pod, node)) {
      parts.push_back((is_affinity ? "must be near " : "must keep away from ") + SpellTerm(term));
    }
    return parts;
  }

  std::vector<Relaxation> Relax(const PodTemplate& pod, NodeId node) const override {
    std::vector<Relaxation> changes;
    for (const PodAffinityTerm& term : BrokenAntiAffinity(pod, node)) {
      changes.push_back({"drop-anti-affinity", "drop the anti-affinity to " + SpellTerm(term),
                         [term](PodTemplate& spec) { std::erase(spec.anti_affinity.required, term); }});
    }
    if (MeetsAffinity(node)) return changes;
    // These terms are checked together, so only trying tells which of them may stay.
    for (const PodAffinityTerm& term : pod.affinity.required) {
      changes.push_back({"drop-pod-affinity", "drop the affinity to " + SpellTerm(term),
                         [term](PodTemplate& spec) { std::erase(spec.affinity.required, term); }});
    }
    return changes;
  }

  static std::size_t Version(PluginHandle& handle) { return handle.Shared<AffinityTerms>().KnownTerms(); }

 private:
  // The first pod of those that must be near each other may go to any domain.
  [[nodiscard]] CountBound AffinityBound(const DomainCount* count) const {
    const auto is_empty = [](const DomainCount* each) { return each->total() == 0; };
    const bool is_first = matches_itself_ && std::ranges::all_of(counts_.affinity, is_empty);
    return {.count = count, .fewest = is_first ? 0 : 1, .needs_label = true, .attracts = true};
  }
  [[nodiscard]] bool MeetsAffinity(NodeId node) const {
    return std::ranges::all_of(counts_.affinity,
                               [&](const DomainCount* each) { return AffinityBound(each).Allows(node); });
  }
  [[nodiscard]] std::vector<PodAffinityTerm> BrokenAntiAffinity(const PodTemplate& pod, NodeId node) const {
    std::vector<PodAffinityTerm> broken;
    for (std::size_t i = 0; i < counts_.anti_affinity.size(); ++i) {
      if (counts_.anti_affinity[i]->Around(node) > 0) broken.push_back(pod.anti_affinity.required.at(i));
    }
    return broken;
  }

  AffinityCounts counts_;
  bool matches_itself_;
};

}  // namespace

const PluginSpec kInterPodAffinity{.name = Name(Plugin::kInterPodAffinity),
                                   .id = Plugin::kInterPodAffinity,
                                   .reads = Reads::kDomains,
                                   .compare = CompareBy<&PodTemplate::affinity, &PodTemplate::anti_affinity>,
                                   .prepare = Prepare<InterPodAffinity>,
                                   .version = InterPodAffinity::Version};

}  // namespace fakefleet
