#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "sim/scheduler/plugins/node_matching.h"
#include "sim/scheduler/plugins/registry.h"
#include "sim/scheduler/plugins/volume_plugin.h"

namespace fakefleet {
namespace {

constexpr auto kHopeless = FilterReason::Cause::kUnresolvable;
constexpr FilterReason kUnusableClaim{"pod has a PersistentVolumeClaim that is missing, lost or being deleted",
                                      kHopeless};
constexpr FilterReason kUnboundClaim{"pod has unbound immediate PersistentVolumeClaims", kHopeless};
constexpr FilterReason kNoVolumeToBind{"node(s) didn't find available persistent volumes to bind", kHopeless};
constexpr FilterReason kNoFreeStorage{"node(s) did not have enough free storage", kHopeless};
constexpr std::string_view kOutOfReachText = "node(s) didn't match PersistentVolume's node affinity";
constexpr FilterReason kOutOfReach{kOutOfReachText, kHopeless};
constexpr FilterReason kOutOfReachAndNoVolume{kOutOfReachText, kHopeless, &kNoVolumeToBind};
constexpr FilterReason kOutOfReachAndNoStorage{kOutOfReachText, kHopeless, &kNoFreeStorage};

std::string SpellReach(const NodeReach& reach) {
  std::vector<std::string> terms;
  for (const LabelSelector& term : reach) {
    std::vector<std::string> parts;
    parts.reserve(term.requirements.size());
    for (const Requirement& each : term.requirements) parts.push_back(Spell(each));
    terms.push_back(fmt::to_string(fmt::join(parts, " and ")));
  }
  return fmt::to_string(fmt::join(terms, " or "));
}

// Of a claim that refuses its pod before any node is tried.
std::string WhyUnusable(const VolumeClaim& claim) {
  const ClaimSpec& spec = claim.spec;
  if (claim.state == VolumeClaim::State::kMissing) return "does not exist in the pod's namespace; create it";
  if (claim.state == VolumeClaim::State::kDeleting) return "is being deleted; create it again once it is gone";
  if (claim.state == VolumeClaim::State::kLost) return fmt::format("has lost its volume {}", spec.volume_name);
  if (!spec.volume_name.empty()) {
    return fmt::format("names the volume {}, which is absent, taken, or of another class, size or access mode",
                       spec.volume_name);
  }
  const std::string name = spec.class_name.value_or("");
  if (name.empty()) return "has no StorageClass, and no free volume suits it; name a class, or make one the default";
  if (claim.storage_class == nullptr) {
    return fmt::format("names the StorageClass {}, which does not exist, and no free volume suits it", name);
  }
  if (claim.storage_class->provisioner.empty()) {
    return fmt::format("finds no free volume of the class {} with {} and its access modes; add one", name,
                       FormatQuantity(kMemory, spec.size));
  }
  return fmt::format("still has no volume from {}; see the claim's events", claim.storage_class->provisioner);
}

// A node must reach the volumes of the pod's bound claims, and have or be able to get volumes for its waiting ones.
class VolumeBinding : public VolumePlugin {
 public:
  VolumeBinding(const Shape& shape, PluginHandle& handle)
      : VolumePlugin(shape, handle, [](const VolumeClaim& each) {
          return each.state != VolumeClaim::State::kBound || !each.reach.empty();
        }) {
    const auto competes = [this](const VolumeClaim& each) {
      return each.state == VolumeClaim::State::kWaiting && volumes().Competes(each);
    };
    traits_.waits_for_pods = FindClaim(&VolumeClaim::is_open) != nullptr;
    if (!traits_.waits_for_pods && FindClaim(competes) == nullptr) traits_.reads = Reads::kNodePods;
  }

  std::optional<PreFilterResult> PreFilter() const override {
    const VolumeClaim* const unusable = Unusable();
    if (unusable == nullptr) return HostsOfLocalVolume();
    if (unusable->state == VolumeClaim::State::kUnbound) return {{{}, kUnboundClaim, std::string(kUnboundClaim.text)}};
    std::string fault = unusable->state == VolumeClaim::State::kMissing ? "not found" : "is being deleted";
    if (unusable->state == VolumeClaim::State::kLost) {
      fault = fmt::format("bound to non-existent persistentvolume \"{}\"", unusable->spec.volume_name);
    }
    return {{{}, kUnusableClaim, fmt::format("persistentvolumeclaim \"{}\" {}", unusable->name, fault)}};
  }

  bool WaitsFor(const Shape& other) const override {
    return std::ranges::find_first_of(claims_, other.claims) != claims_.end();
  }

  Verdict Filter(NodeAs node) const override {
    const bool is_far = FindClaim([&](const VolumeClaim& each) { return IsOutOfReach(each, node); }) != nullptr;
    const auto shortfall = volumes().ShortfallOn(node, claims_);
    if (!shortfall) return is_far ? kOutOfReach : Verdict::kFeasible;
    if (shortfall->cause == Cause::kNoCapacity) return is_far ? kOutOfReachAndNoStorage : kNoFreeStorage;
    return is_far ? kOutOfReachAndNoVolume : kNoVolumeToBind;
  }

  std::vector<std::string> Explain(const Rejection& rejection) const override {
    if (const VolumeClaim* const unusable = Unusable()) return {Describe(*unusable) + ' ' + WhyUnusable(*unusable)};
    const NodeAs node = AsItIs(cluster_.nodes(), rejection.node);
    std::vector<std::string> parts;
    for (const ClaimId id : claims_) {
      const VolumeClaim& each = claim(id);
      if (!IsOutOfReach(each, node)) continue;
      parts.push_back(fmt::format("{} is bound to {}, which needs {}", Describe(each),
                                  each.volume != nullptr ? "the volume " + each.volume->name : "a provisioned volume",
                                  SpellReach(each.reach)));
    }
    if (const auto shortfall = volumes().ShortfallOn(node, claims_)) {
      parts.push_back(Describe(claim(shortfall->claim)) + ' ' + WhyShort(claim(shortfall->claim), shortfall->cause));
    }
    return parts;
  }

 private:
  using Cause = VolumeShortfall::Cause;

  [[nodiscard]] bool IsOutOfReach(const VolumeClaim& claim, NodeAs node) const {
    return !Reaches(claim.reach, cluster_.nodes(), node);
  }

  // In the order in which kube-scheduler finds them.
  [[nodiscard]] const VolumeClaim* Unusable() const {
    using enum VolumeClaim::State;
    for (const VolumeClaim::State last : {kMissing, kDeleting, kUnbound}) {
      if (const VolumeClaim* found = FindClaim([last](const VolumeClaim& each) { return each.state <= last; }))
        return found;
    }
    return nullptr;
  }

  // Only a short cut.
  [[nodiscard]] std::optional<PreFilterResult> HostsOfLocalVolume() const {
    for (const ClaimId id : claims_) {
      if (claim(id).state != VolumeClaim::State::kBound || claim(id).reach.size() != 1) continue;
      for (const Requirement& each : claim(id).reach.front().requirements) {
        if (each.key != kHostnameLabel || each.op != SelectorOperator::kIn) continue;
        std::set<NodeId> hosts;
        for (const std::string& hostname : each.values) {
          for (const NodeId node : cluster_.nodes().WithHostname(hostname)) hosts.insert(node);
        }
        return PreFilterResult{.nodes = {hosts.begin(), hosts.end()}};
      }
    }
    return std::nullopt;
  }

  static std::string WhyShort(const VolumeClaim& claim, Cause cause) {
    const std::string name = claim.spec.class_name.value_or("");
    const std::string size = FormatQuantity(kMemory, claim.spec.size);
    if (cause == Cause::kOtherNodeSelected) return fmt::format("is being provisioned for {}", claim.selected_node);
    if (cause == Cause::kOutsideTopologies) {
      return fmt::format("is of the class {}, which allows only {}", name,
                         SpellReach(claim.storage_class->allowed_topologies));
    }
    if (cause == Cause::kNoCapacity) {
      return fmt::format("needs {}, and no CSIStorageCapacity of the class {} has that left here", size, name);
    }
    return fmt::format("finds no free volume of the class {} here with {} and its access modes", name, size);
  }
};

}  // namespace

const PluginSpec kVolumeBinding{.name = Name(Plugin::kVolumeBinding),
                                .id = Plugin::kVolumeBinding,
                                .reads = Reads::kCluster,
                                .compare = CompareBy<>,
                                .prepare = Prepare<VolumeBinding>};

}  // namespace fakefleet
