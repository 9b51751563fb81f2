#pragma once

#include <array>
#include <boost/unordered_map.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fake_devices/vendor.h"
#include "models/throughput/links.h"
#include "sim/control/kubelets.h"
#include "sim/control/run_context.h"

namespace fakefleet {

// Ranks of one job that reach each other without the network: those of one pod. NCCL tells hosts apart by their names
// and /dev/shm, so two pods on one node are two hosts to it.
struct RankSite {
  NodeId node{};
  std::uint32_t ranks = 0, ranks_on_node = 0;
  bool has_rdma = true;
  NicSet nics;           // That it has for RDMA.
  double rdma_gbps = 0;  // Of those, less what the job's other sites on the node take.
  bool has_gpus = false, has_instances = false;
  std::optional<std::size_t> pair;  // N, if all are on cards 2N and 2N + 1.
  double speed = 1;                 // Of the slowest rank, against a whole card of its own.
  // What that speed rests on.
  std::string_view cap_assumption, turns_assumption;
  bool uses_idle_turns = false;
};

// Finds where a job's ranks are. A rank is a card or partition that a pod holds, however many replicas of it that
// is. In a job without GPUs, it is a pod other than the launcher.
class RankSites {
 public:
  // Both must outlive it.
  RankSites(const RunContext& context, const Kubelets& kubelets) : context_(context), kubelets_(kubelets) {}

  // They last until the next call. Empty if the job is only a launcher.
  std::span<const RankSite> Of(const Job& job);
  const NodeLinks& LinksOf(NodeId node) { return FactsOf(node).links; }

 private:
  struct KindFacts {
    NodeLinks links;
    std::set<std::string> rdma_resources;

    [[nodiscard]] bool GivesRdma(const std::string& resource) const;
  };
  struct Unit {
    std::size_t id = 0;  // Of its card or partition, unique within a node.
    CardPart part;
  };
  // What a set of devices amounts to.
  struct Holding {
    std::vector<Unit> units;
    NicSet nics;
  };
  struct RdmaAnswer {
    NodeKindId kind = kNo<NodeKindId>;
    bool has_rdma = false;
  };
  // The job's sites on one node.
  struct NodeUse {
    NodeId node{};
    std::size_t first_site = 0;
    std::uint32_t ranks = 0;
    std::array<std::uint16_t, kNicSetSize> sites_on_nic{};
  };

  const KindFacts& FactsOf(NodeId node);
  const Holding& HoldingOf(const Pod& pod);
  bool HasRdma(const Pod& pod);
  [[nodiscard]] const Workload& WorkloadOf(const Pod& pod) const;
  void SlowBy(const Pod& pod, const Unit& unit, RankSite& site);
  void Add(const Pod& pod, bool joins_node);
  void ShareNics();

  const RunContext& context_;
  const Kubelets& kubelets_;
  IdVector<NodeKindId, std::unique_ptr<const KindFacts>> kinds_;
  // Kinds with one layout of devices may differ in their cards' model and in their NICs.
  boost::unordered_map<std::pair<NodeKindId, DeviceSetId>, Holding> holdings_;
  std::map<std::string, std::size_t, std::less<>> unit_ids_;
  IdVector<PodSeriesId, RdmaAnswer> rdma_;  // For the kind of node on which each was last seen.
  std::vector<RankSite> sites_;
  std::vector<NodeUse> uses_;
  IdVector<NodeId, std::size_t> use_of_;  // Stale unless that use names the node.
  std::vector<double> times_wanted_;
};

}  // namespace fakefleet
