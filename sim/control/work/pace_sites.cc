#include "sim/control/work/pace_sites.h"

#include <algorithm>

#include "fake_devices/rdma/offer.h"
#include "models/throughput/profile.h"
#include "models/throughput/step_time.h"

namespace fakefleet {
namespace {

std::optional<double> StatedGpuUse(const Workload& workload) {
  return workload.gpu_use || !workload.profile ? workload.gpu_use : workload.profile->gpu_use;
}

// One that is deleted works on through its grace period.
bool IsOnItsCards(const Pod& pod) {
  return pod.state == PodState::kRunning ||
         (pod.state == PodState::kTerminating && pod.end != PodEnd::kFailed && pod.phase == PodPhase::kRunning);
}

}  // namespace

bool RankSites::KindFacts::GivesRdma(const std::string& resource) const {
  return rdma_resources.contains(resource) || IsRdmaResource(resource);
}

const RankSites::KindFacts& RankSites::FactsOf(NodeId node) {
  const Nodes& nodes = context_.cluster.nodes();
  auto& facts = kinds_.Reach(nodes.KindIdOf(node));
  if (!facts) {
    const Hardware& hardware = nodes.KindOf(node).machine->hardware();
    facts = std::make_unique<KindFacts>(KindFacts{NodeLinks(hardware), RdmaResourcesOf(hardware)});
  }
  return *facts;
}

const RankSites::Holding& RankSites::HoldingOf(const Pod& pod) {
  const Nodes& nodes = context_.cluster.nodes();
  const auto [known, is_new] = holdings_.try_emplace({nodes.KindIdOf(pod.node), pod.devices});
  Holding& holding = known->second;
  if (!is_new) return holding;
  const Machine& machine = *nodes.KindOf(pod.node).machine;
  for (const Device& device : kubelets_.DevicesIn(pod.devices)) {
    if (device.share == GpuShare{}) {
      if (FactsOf(pod.node).GivesRdma(device.resource)) holding.nics |= NicsBehind(machine, device);
      continue;
    }
    Unit unit{.part = PartOf(machine, device)};
    unit.id = unit_ids_.try_emplace(unit.part.unit, unit_ids_.size()).first->second;
    if (std::ranges::count(holding.units, unit.id, &Unit::id) == 0) holding.units.push_back(std::move(unit));
  }
  // It has RDMA in a way that names no NIC, if at all.
  if (holding.nics.none()) holding.nics = AllNics();
  return holding;
}

bool RankSites::HasRdma(const Pod& pod) {
  const NodeKindId kind = context_.cluster.nodes().KindIdOf(pod.node);
  RdmaAnswer& answer = rdma_.Reach(pod.series);
  if (answer.kind == kind) return answer.has_rdma;
  const KindFacts& facts = FactsOf(pod.node);
  const auto lists_rdma = [&](const Resources& resources) {
    return std::ranges::any_of(resources,
                               [&](const auto& each) { return each.second > Amount{} && facts.GivesRdma(each.first); });
  };
  const PodTemplate& spec = *context_.catalog[pod.series].pod;
  const NodeTemplate& node = context_.cluster.nodes().Kind(kind).node();
  answer = {.kind = kind,
            .has_rdma = spec.uses_node_nics ? facts.links.has_nics() || lists_rdma(node.allocatable)
                                            : lists_rdma(TotalRequests(spec))};
  return answer.has_rdma;
}

const Workload& RankSites::WorkloadOf(const Pod& pod) const {
  return *context_.catalog[context_.catalog[pod.series].job_series].workload;
}

void RankSites::SlowBy(const Pod& pod, const Unit& unit, RankSite& site) {
  const std::optional<double> use = StatedGpuUse(WorkloadOf(pod));
  double speed = SpeedOnPart(unit.part.multiprocessors, use);
  if (speed < 1) site.cap_assumption = unit.part.cap_assumption;
  if (unit.part.takes_turns) {
    times_wanted_.clear();
    context_.cluster.ForEachPodOn(pod.node, [&](PodId id) {
      const Pod& other = context_.cluster.pods()[id];
      if (!IsOnItsCards(other) || std::ranges::count(HoldingOf(other).units, unit.id, &Unit::id) == 0) return;
      times_wanted_.push_back(TimeWanted(unit.part.multiprocessors, StatedGpuUse(WorkloadOf(other))));
    });
    const double in_turns = SpeedInTurns(TimeWanted(unit.part.multiprocessors, use), times_wanted_);
    if (in_turns < 1) site.turns_assumption = unit.part.turns_assumption;
    site.uses_idle_turns |= times_wanted_.size() > 1 && std::ranges::min(times_wanted_) < 1;
    speed *= in_turns;
  }
  site.speed = std::min(site.speed, speed);
}

void RankSites::Add(const Pod& pod, bool joins_node) {
  const Holding& holding = HoldingOf(pod);
  std::size_t& position = use_of_.Reach(pod.node);
  const bool is_first = position >= uses_.size() || uses_[position].node != pod.node;
  if (is_first) {
    position = uses_.size();
    uses_.push_back({.node = pod.node, .first_site = sites_.size()});
  }
  if (is_first || !joins_node) {
    sites_.push_back({.node = pod.node, .has_gpus = !holding.units.empty()});
    if (!holding.units.empty()) sites_.back().pair = holding.units.front().part.pair;
  }
  RankSite& site = joins_node ? sites_[uses_[position].first_site] : sites_.back();
  const std::uint32_t ranks = std::max(1U, static_cast<std::uint32_t>(holding.units.size()));
  site.ranks += ranks;
  uses_[position].ranks += ranks;
  site.has_rdma &= HasRdma(pod);
  site.nics |= holding.nics;
  for (const Unit& unit : holding.units) {
    if (unit.part.pair != site.pair) site.pair.reset();
    site.has_instances |= unit.part.is_instance;
    SlowBy(pod, unit, site);
  }
}

// Each site sends the ring's whole volume through its NICs, even to a neighbour on the node.
void RankSites::ShareNics() {
  const auto for_each_nic = [&](const RankSite& site, auto visit) {
    const std::size_t count = LinksOf(site.node).nic_count();
    for (std::size_t nic = 0; nic < count; ++nic) {
      if (site.nics[nic]) visit(nic, uses_[use_of_[site.node]].sites_on_nic[nic]);
    }
  };
  for (const RankSite& site : sites_) for_each_nic(site, [](std::size_t, std::uint16_t& sites) { ++sites; });
  for (RankSite& site : sites_) {
    const NodeLinks& links = LinksOf(site.node);
    site.ranks_on_node = uses_[use_of_[site.node]].ranks;
    for_each_nic(site, [&](std::size_t nic, std::uint16_t sites) { site.rdma_gbps += links.GbpsOf(nic) / sites; });
  }
}

std::span<const RankSite> RankSites::Of(const Job& job) {
  const Pods& pods = context_.cluster.pods();
  const auto holds_gpus = [&](PodId id) { return kubelets_.GpusIn(pods[id].devices) > GpuShare{}; };
  const bool uses_gpus = std::ranges::any_of(job.pods, holds_gpus);
  // A rate that was measured within a node holds however the ranks there are split into pods.
  const JobProfile* profile = context_.catalog[job.series].workload->profile.get();
  const bool joins_node = profile != nullptr && profile->node_gb_per_s;
  sites_.clear();
  uses_.clear();
  for (const PodId id : job.pods) {
    const Role* role = context_.catalog[pods[id].series].role;
    if (uses_gpus ? holds_gpus(id) : role == nullptr || !role->is_launcher) Add(pods[id], joins_node);
  }
  if (sites_.size() > 1) ShareNics();
  return sites_;
}

}  // namespace fakefleet
