#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/cluster/cluster.h"

namespace fakefleet {

// Nodes that share a value of one label.
enum class DomainId : std::uint32_t {};

struct Topology {
  IdVector<NodeId, DomainId> domain_of;  // kNo for a node without the label.
  std::size_t domains = 0;
  bool covers_all = false;
  bool is_by_node = false;   // No two nodes share a domain.
  std::uint32_t survey = 0;  // Goes up whenever nodes are relabelled.
};

// How many pods of some kind each domain of one topology holds.
class DomainCount {
 public:
  // Its functions are called for as long as the count lives, so they own what they read.
  struct Definition {
    const Topology* topology = nullptr;
    // What a pod of that shape adds; mostly 0 or 1.
    std::function<std::int32_t(const Shape&)> weight_of;
    // If set, only pods on these nodes count, and only domains that have such a node.
    std::function<bool(NodeId)> counts_node;
    bool counts_terminating = true;
    // If set, no shape without this alias has a weight, so none is asked.
    AliasId alias = kNo<AliasId>;
  };

  [[nodiscard]] const Topology& topology() const { return *definition_.topology; }
  [[nodiscard]] bool HasLabel(NodeId node) const { return topology().domain_of[node] != kNo<DomainId>; }
  // In the node's domain; 0 if it has none.
  [[nodiscard]] std::int32_t Around(NodeId node) const {
    const DomainId domain = topology().domain_of[node];
    return domain == kNo<DomainId> ? 0 : counts_[domain];
  }
  [[nodiscard]] std::int64_t total() const { return total_; }
  [[nodiscard]] bool Counts(const Shape& shape) const { return definition_.weight_of(shape) != 0; }

  // These two require `counts_node`.
  [[nodiscard]] std::int32_t counted_domains() const { return counted_domains_; }
  [[nodiscard]] std::int32_t least() const { return least_; }

 private:
  friend class DomainCounts;
  friend struct CountBound;

  void Reset(const Nodes& nodes);
  void Add(const Pod& pod, std::int32_t change);

  Definition definition_;
  IdVector<DomainId, std::int32_t> counts_;
  std::int64_t total_ = 0;
  std::vector<bool> counted_nodes_;
  std::vector<std::int32_t> domains_by_count_;  // A histogram, which keeps `least_` cheap.
  std::int32_t counted_domains_ = 0, least_ = 0;
};

// What a filter demands of the count in a node's domain.
struct CountBound {
  const DomainCount* count;
  std::int32_t fewest = 0, most = std::numeric_limits<std::int32_t>::max();
  bool needs_label = false;  // Whether a node with no domain fails.
  bool attracts = false;     // Whether the pod must join those that are counted, once there are any.

  [[nodiscard]] bool Allows(NodeId node) const {
    return count->HasLabel(node) ? count->Around(node) >= fewest && count->Around(node) <= most : !needs_label;
  }
  // Sets the score of each node that fails to -1.
  void Strike(std::span<const NodeId> nodes, std::span<std::int32_t> scores) const;
};

// A count that a score reads.
struct ScoredCount {
  const DomainCount* count;
  const Topology* labelled;     // Says which nodes lack the label.
  bool weighs_domains = false;  // Whether it matters how many domains the sample has,
  bool needs_label = false;     // leaving out the nodes that lack this label.
};

// Keeps every DomainCount up to date as pods are booked and released. Until one is asked for it costs nothing.
class DomainCounts : private BookingListener {
 public:
  explicit DomainCounts(Cluster& cluster) : cluster_(cluster) {}
  DomainCounts(const DomainCounts&) = delete;
  DomainCounts& operator=(const DomainCounts&) = delete;
  ~DomainCounts() override { cluster_.StopListening(*this); }

  // What they return lives as long as this does.
  const Topology& TopologyOf(const std::string& label);
  const DomainCount& Add(DomainCount::Definition definition);
  // Counts afresh if nodes were relabelled. Call it before reading a count.
  void Refresh() {
    if (is_stale_) Rebuild();
  }

 private:
  struct Feed {
    DomainCount* count;
    std::int32_t weight;
  };
  struct ShapeFeeds {
    std::size_t general_seen = 0, of_alias_seen = 0;
    std::vector<Feed> feeds;
  };

  void OnBooking(const Pod& pod, int change) override;
  void OnNodeChange(const NodeTemplate& before, const NodeTemplate& after) {
    is_stale_ |= !topologies_.empty() && (before.labels != after.labels || before.taints != after.taints);
  }
  void Rebuild();
  [[nodiscard]] Topology Survey(const std::string& label) const;
  void Recount(DomainCount& count) const;

  Cluster& cluster_;
  std::map<std::string, Topology> topologies_;
  std::vector<std::unique_ptr<DomainCount>> counts_;
  std::vector<DomainCount*> general_;
  IdVector<AliasId, std::vector<DomainCount*>> of_alias_;
  IdVector<ShapeId, ShapeFeeds> feeds_;
  bool is_stale_ = false;
  std::uint32_t survey_ = 0;
  NodeWatch watch_{cluster_.nodes(),
                   [this](const NodeChange& change) { OnNodeChange(change.before.node(), change.after.node()); }};
};

}  // namespace fakefleet
