#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "sim/scheduler/framework.h"

namespace fakefleet {

// Which of a pod's rules a node breaks, one by one, where the filters tell only the first plugin that objects.
class Obstacles {
 public:
  // All must outlive it. It changes nothing.
  Obstacles(Cluster& cluster, const ShapePlugins& plugins, const PodTemplate& pod);

  [[nodiscard]] std::vector<Taint> Taints(NodeId node) const;
  [[nodiscard]] Labels SelectorEntries(NodeId node) const;
  [[nodiscard]] std::vector<HostPort> Ports(NodeId node) const;
  [[nodiscard]] std::vector<SpreadConstraint> Spread(NodeId node) const;
  [[nodiscard]] std::vector<PodAffinityTerm> AntiAffinity(NodeId node) const;
  [[nodiscard]] bool LacksCompany(NodeId node) const;

  // The figures or names behind a refusal.
  [[nodiscard]] std::string Detail(NodeId node, Verdict verdict, std::span<const ResourceId> shortages) const;

 private:
  [[nodiscard]] std::vector<std::string> SelectorDetail(NodeId node, const Labels& entries,
                                                        const NodeAffinity& affinity) const;
  [[nodiscard]] std::string ShortageDetail(NodeId node, ResourceId resource) const;
  [[nodiscard]] std::string SpreadDetail(NodeId node, std::size_t index) const;
  [[nodiscard]] bool BreaksSpread(NodeId node, std::size_t index) const;

  const Cluster& cluster_;
  const Shape& shape_;
  const PodTemplate& pod_;
  DomainCounts counts_;
  SpreadRules spread_;
  std::vector<SpreadConstraint> hard_spread_;  // Parallel to `spread_.hard`; empty if those are the profile's defaults.
  AffinityRulesMaker affinity_maker_;
  AffinityRules affinity_;
};

// Of alternative terms, the one that the node comes closest to, and the part of it that the node fails.
struct NearMiss {
  std::size_t term = 0;
  NodeSelectorTerm failed;
};
NearMiss NearestTerm(const std::vector<NodeSelectorTerm>& terms, const Nodes& nodes, NodeId node);

// As kubectl writes them.
std::string Spell(const Taint& taint);
std::string Spell(const Requirement& requirement);
std::string Spell(const HostPort& port);
// "pods with app=web per kubernetes.io/hostname"
std::string Spell(const PodAffinityTerm& term);

}  // namespace fakefleet
