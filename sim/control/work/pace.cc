#include "sim/control/work/pace.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <limits>

#include "models/throughput/fabric.h"
#include "models/throughput/step_time.h"
#include "sim/control/work/pace_sites.h"

namespace fakefleet {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
// A link's assumed rate is worth a warning if it makes a step this many times as long. The model errs by more.
constexpr double kNoticeableSlowdown = 1.01;

// Terms that no measurement backs.
enum class Assumption : std::uint8_t {
  kUplinks,
  kTcpRate,
  kTcpNic,
  kRdmaNic,
  kInnerLink,
  kPodsApart,
  kIdleTurns,
  kCount
};

std::string Statement(Assumption assumption) {
  switch (assumption) {
    case Assumption::kUplinks:
      return "a job that crosses racks or blocks has its network rate divided by their oversubscription";
    case Assumption::kTcpRate:
      return fmt::format(
          "a job without RDMA reaches 9% of one NIC's rate, which was measured only at {} Gb/s; ask for "
          "an RDMA resource, set network.transport or calibrate the profile",
          kMeasuredTcpGbps);
    case Assumption::kTcpNic:
      return fmt::format("a node without nics has one of {} Gb/s for TCP; state the pool's nics", kMeasuredTcpGbps);
    case Assumption::kRdmaNic:
      return fmt::format(
          "a node without nics has {} Gb/s of RDMA for each rank or exclusive device; state the pool's nics",
          kGuessedRdmaGbps);
    case Assumption::kInnerLink:
      return "ranks on a node with no GPU from the catalogue talk at the rate of PCIe 4; state the profile's nodeGBps";
    case Assumption::kPodsApart:
      return "a job's pods on one node cannot use the links between their cards, and talk as slowly as pods on two "
             "nodes; give the job one pod for each node, or state the profile's nodeGBps";
    default:
      return "a pod leaves the part of a shared card that is beyond its gpuUse to the others, which holds only if it "
             "is idle for that part of the time";
  }
}

// The slowest of a job's links of one kind.
struct Bottleneck {
  double gb_per_s = kUnlimited;
  std::optional<Assumption> assumed;

  void Pass(double rate, std::optional<Assumption> assumption) {
    if (rate < gb_per_s) *this = {rate, assumption};
  }
};

// What a job's gradients cross. By default it costs nothing.
struct Route {
  Bottleneck inside, nics;
  double uplinks = 1;  // The part of the NICs' rate that they leave.
  double hop_seconds = 0;
};

double StepOver(const Route& route, const JobProfile& profile, RankSpread spread, double compute) {
  return StepSeconds(compute, spread,
                     {profile.gradient_bytes, profile.sharded, route.inside.gb_per_s,
                      route.nics.gb_per_s * route.uplinks, route.hop_seconds},
                     profile.terms);
}

std::optional<Assumption> AssumedOfNic(const NodeLinks& links, Transport transport) {
  if (!links.has_nics()) return transport == Transport::kTcp ? Assumption::kTcpNic : Assumption::kRdmaNic;
  if (transport == Transport::kTcp && links.tcp_gbps() != kMeasuredTcpGbps) return Assumption::kTcpRate;
  return std::nullopt;
}

// To the ring, each site is a node.
RankSpread SpreadOf(std::span<const RankSite> sites) {
  RankSpread spread{.ranks = 0, .nodes = static_cast<std::uint32_t>(sites.size())};
  for (const RankSite& site : sites) {
    spread.ranks += site.ranks;
    spread.most_on_a_node = std::max(spread.most_on_a_node, site.ranks);
  }
  return spread;
}

}  // namespace

class Pace::Model {
 public:
  Model(const RunContext& context, const Kubelets& kubelets) : context_(context), sites_(context, kubelets) {}

  Speed Of(const Job& job) {
    const std::span<const RankSite> sites = sites_.Of(job);
    if (sites.empty()) return {};
    for (const RankSite& site : sites) NoteDividedCards(site);
    const Workload& workload = *context_.catalog[job.series].workload;
    if (!workload.profile) return {.of_full = std::ranges::min_element(sites, {}, &RankSite::speed)->speed};
    const JobProfile& profile = *workload.profile;
    const auto [on_whole_gpus, compute] = ComputingOf(profile, sites);
    const RankSpread spread = SpreadOf(sites);
    const double step = Step(profile, sites, spread, compute);
    return {.of_full = on_whole_gpus / step, .throughput = spread.ranks * profile.batch / step};
  }

  StepLosses LossesOf(const Job& job) {
    const std::span<const RankSite> sites = sites_.Of(job);
    if (sites.empty()) return {};
    const JobProfile& profile = *context_.catalog[job.series].workload->profile;
    const Computing computing = ComputingOf(profile, sites);
    const auto step_over = [&](const Route& route) {
      return StepOver(route, profile, SpreadOf(sites), computing.seconds);
    };
    const double whole = step_over(RouteOf(profile, sites, TransportOf(sites)));
    StepLosses losses{};
    double left = whole;
    const auto book = [&](StepLoss loss, double without_it) {
      losses.at(static_cast<std::size_t>(loss)) = std::max(0.0, left - without_it) / whole;
      left = std::min(left, without_it);
    };
    Route route = RouteOf(profile, sites, Transport::kRdma);
    book(StepLoss::kTcp, step_over(route));
    route.uplinks = 1;
    book(StepLoss::kRacks, step_over(route));
    book(StepLoss::kNetwork, step_over({.inside = route.inside}));
    book(StepLoss::kInsideNode, step_over({}));
    book(StepLoss::kStragglers, computing.seconds);
    book(StepLoss::kPartsOfCards, computing.on_whole_gpus);
    return losses;
  }

 private:
  // One step of the slowest rank, for which all the others wait.
  struct Computing {
    double on_whole_gpus = 0, seconds = 0;
  };

  Computing ComputingOf(const JobProfile& profile, std::span<const RankSite> sites) {
    Computing slowest;
    for (const RankSite& site : sites) {
      const double seconds = SecondsAlone(profile, site);
      slowest = {std::max(slowest.on_whole_gpus, seconds), std::max(slowest.seconds, seconds / site.speed)};
    }
    return slowest;
  }

  [[nodiscard]] Transport TransportOf(std::span<const RankSite> sites) const {
    const bool all_asked = std::ranges::all_of(sites, &RankSite::has_rdma);
    return network().transport.value_or(all_asked ? Transport::kRdma : Transport::kTcp);
  }

  Route RouteOf(const JobProfile& profile, std::span<const RankSite> sites, Transport transport) {
    return {
        .inside = profile.node_gb_per_s ? Bottleneck{*profile.node_gb_per_s} : Inside(sites),
        .nics = profile.network_gb_per_s ? Bottleneck{*profile.network_gb_per_s} : Nics(sites, transport),
        .uplinks = UplinkShare(sites),
        .hop_seconds = profile.hop_seconds.value_or(transport == Transport::kTcp ? kTcpHopSeconds : kRdmaHopSeconds)};
  }

  void Assume(std::optional<Assumption> assumption) {
    if (!assumption || told_.test(static_cast<std::size_t>(*assumption))) return;
    told_.set(static_cast<std::size_t>(*assumption));
    Assume(Statement(*assumption));
  }
  void Assume(std::string_view statement) {
    if (statement.empty() || stated_.contains(statement)) return;
    context_.journal.Warn("throughput rests on an assumption: " + *stated_.emplace(statement).first);
  }

  double SecondsAlone(const JobProfile& profile, const RankSite& site) {
    const GpuModel* gpu = site.has_gpus ? sites_.LinksOf(site.node).gpu() : nullptr;
    const auto [known, is_new] = seconds_alone_.try_emplace({&profile, gpu});
    if (!is_new) return known->second;
    const ComputeTime time = ComputeTimeOn(profile, gpu);
    if (time.assumed_from != nullptr) {
      const std::string& measured = time.assumed_from->gpu;
      context_.journal.Warn(fmt::format(
          "throughput rests on an assumption: the step time of {} {}", profile.name,
          gpu != nullptr ? fmt::format("on {} is that on {}, scaled by their peak rates", gpu->product, measured)
                         : fmt::format("with no GPU from the catalogue is that on {}", measured)));
    }
    return known->second = time.seconds;
  }

  void NoteDividedCards(const RankSite& site) {
    Assume(site.cap_assumption);
    if (site.uses_idle_turns) Assume(Assumption::kIdleTurns);
    Assume(site.turns_assumption);
  }

  double Step(const JobProfile& profile, std::span<const RankSite> sites, RankSpread spread, double compute) {
    if (spread.ranks == 1 || profile.gradient_bytes == 0) return StepSeconds(compute, spread, {}, profile.terms);
    const Route route = RouteOf(profile, sites, TransportOf(sites));
    const double step = StepOver(route, profile, spread, compute);

    const auto check = [&](std::optional<Assumption> assumption, auto Route::* part) {
      if (!assumption || told_.test(static_cast<std::size_t>(*assumption))) return;
      Route freed = route;
      freed.*part = Route{}.*part;
      if (step >= kNoticeableSlowdown * StepOver(freed, profile, spread, compute)) Assume(assumption);
    };
    check(route.inside.assumed, &Route::inside);
    check(route.nics.assumed, &Route::nics);
    if (std::ranges::any_of(sites, [](const RankSite& site) { return site.ranks < site.ranks_on_node; })) {
      check(Assumption::kPodsApart, &Route::nics);
    }
    if (route.uplinks < 1) check(Assumption::kUplinks, &Route::uplinks);
    return step;
  }

  Bottleneck Inside(std::span<const RankSite> sites) {
    Bottleneck slowest;
    for (const RankSite& site : sites) {
      if (site.ranks == 1) continue;
      const NodeLinks& links = sites_.LinksOf(site.node);
      // Partitions of a card cannot use the links between cards.
      slowest.Pass(site.has_gpus && !site.has_instances ? links.BetweenCards(site.pair.has_value()) : links.OverPcie(),
                   links.gpu() == nullptr ? std::optional(Assumption::kInnerLink) : std::nullopt);
    }
    return slowest;
  }

  Bottleneck Nics(std::span<const RankSite> sites, Transport transport) {
    Bottleneck slowest;
    if (sites.size() == 1) return slowest;
    for (const RankSite& site : sites) {
      const NodeLinks& links = sites_.LinksOf(site.node);
      slowest.Pass(
          transport == Transport::kTcp ? links.OverTcp(site.ranks_on_node) : links.OverRdma(site.ranks, site.rdma_gbps),
          AssumedOfNic(links, transport));
    }
    return slowest;
  }

  // In a tree, the paths from any one node to the others cover every link that the job uses.
  double UplinkShare(std::span<const RankSite> sites) {
    double share = 1;
    if (network().oversubscription == 1 && network().block_oversubscription == 1) return share;
    const Racks& racks = context_.cluster.racks();
    const RackId first = racks.RackOf(sites.front().node);
    for (const RankSite& site : sites) {
      const RackId rack = racks.RackOf(site.node);
      if (rack == first) continue;
      share = std::min(share, ShareAcrossRacks(network(), racks.BlockOf(rack) != racks.BlockOf(first)));
    }
    return share;
  }

  [[nodiscard]] const NetworkSpec& network() const { return context_.cluster.scenario().network; }

  const RunContext& context_;
  RankSites sites_;
  std::map<std::pair<const JobProfile*, const GpuModel*>, double> seconds_alone_;
  std::bitset<static_cast<std::size_t>(Assumption::kCount)> told_;
  std::set<std::string, std::less<>> stated_;
};

Pace::Pace(const RunContext& context, const Kubelets& kubelets) : context_(context), kubelets_(kubelets) {}

Pace::~Pace() = default;

Pace::Speed Pace::Of(const Job& job) {
  if (!model_) model_ = std::make_unique<Model>(context_, kubelets_);
  return model_->Of(job);
}

StepLosses Pace::LossesOf(const Job& job) { return model_->LossesOf(job); }

}  // namespace fakefleet
