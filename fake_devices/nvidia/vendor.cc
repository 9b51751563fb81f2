#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fake_devices/nvidia/names.h"
#include "fake_devices/nvidia/offer.h"
#include "models/hardware/gpu_catalogue.h"

namespace fakefleet {
namespace {

// A plain count of nvidia.com/gpu, or a Node object's, has no operator behind it.
bool HasOperator(const NodeGroup& group) { return group.hardware && group.hardware->nvidia; }

bool RunsMps(const Machine& machine) {
  if (const auto way = FindLabel(machine.node().labels, "nvidia.com/gpu.sharing-strategy")) return way == "mps";
  return machine.hardware().nvidia && machine.hardware().nvidia->plugin_config.sharing.way == GpuSharing::Way::kMps;
}

// `part.unit` is MIG-GPU-PROFILE-NUMBER.
void DescribeInstance(const Machine& machine, CardPart& part) {
  constexpr double kUsualSlices = 7;
  std::string_view profile = std::string_view(part.unit).substr(0, part.unit.rfind('-'));
  profile.remove_prefix(profile.rfind('-') + 1);
  const std::optional<NvidiaGpus>& gpus = machine.hardware().nvidia;
  const GpuModel* model = gpus ? FindGpuModel(gpus->product) : nullptr;
  part.way = "MIG";
  part.is_instance = true;
  part.multiprocessors =
      (model != nullptr ? model->MigSmShare(profile) : std::nullopt)
          .value_or(std::min(1.0, static_cast<double>(LeadingCount(profile).value_or(1)) / kUsualSlices));
  if (model == nullptr || !model->product.starts_with("NVIDIA-A100")) {
    part.cap_assumption =
        "a MIG instance's speed follows its share of the multiprocessors, which was measured only on A100";
  }
}

void Become(OperatedNode& node, NvidiaState nvidia) {
  MachineState state = node.machine().state();
  state.nvidia = std::move(nvidia);
  node.Become(std::move(state));
}

void HandleXid(const XidEvent& xid, OperatedNode& node) {
  const Machine& before = node.machine();
  const std::optional<NvidiaGpus>& gpus = before.hardware().nvidia;
  if (!gpus || xid.gpu >= gpus->count) {
    node.Warn(fmt::format("an xid event does nothing on {}, which has no such NVIDIA GPU", before.group().name));
    return;
  }
  Become(node, AfterXid(*gpus, before.state().nvidia, xid.gpu, xid.code));
  const bool dies = node.machine().dead_cards() != before.dead_cards();
  const bool shrinks = node.machine().node().allocatable != before.node().allocatable;
  node.Note("XidError", fmt::format("XID {} on GPU-{}: {}{}", xid.code, xid.gpu,
                                    shrinks ? "the device is unhealthy" : "what the node offers is unchanged",
                                    dies ? ", and work on the card stops" : ""));
}

void TakeMigStep(OperatedNode& node, NvidiaState state) {
  const std::optional<Duration> wait = TimeToNextMigStep(state);
  Become(node, std::move(state));
  const Labels& labels = node.machine().node().labels;
  node.Note("MigConfig", fmt::format("mig.config is {} and mig.config.state is {}; the device plugin is {}",
                                     FindLabel(labels, kMigConfigLabel).value_or("not set"),
                                     FindLabel(labels, kMigStateLabel).value_or("not set"), wait ? "away" : "running"));
  if (wait) node.WakeIn(*wait);
}

void HandleMigConfig(const MigConfig& config, OperatedNode& node) {
  const Machine& machine = node.machine();
  if (!HasOperator(machine.group())) {
    node.Warn(fmt::format("a MIG change does nothing on {}: only a pool with `nvidia` has a mig-manager",
                          machine.group().name));
  } else if (TimeToNextMigStep(machine.state().nvidia)) {
    node.Postpone(config);
  } else {
    TakeMigStep(node, StartMigChange(*machine.hardware().nvidia, machine.state().nvidia, config, node.DevicesInUse()));
  }
}

std::string_view BareProduct(std::string_view product) {
  return product.substr(0, std::min(product.find("-MIG-"), product.find("-SHARED")));
}

std::string_view WhyProductsDiffer(std::string_view wanted, std::string_view given) {
  if (given.ends_with("-MIG-INVALID")) return "the MIG layout is not valid under migStrategy single";
  if (wanted.ends_with("-SHARED") != given.ends_with("-SHARED")) {
    return "the label gains -SHARED when GPUs are shared without renameByDefault";
  }
  return "the label names the MIG profile when the GPUs are split under migStrategy single";
}

class Nvidia final : public Vendor {
  // The Network Operator's names are in the same domain.
  [[nodiscard]] bool Owns(std::string_view name) const override {
    return name.starts_with("nvidia.com/gpu") || name.starts_with("nvidia.com/mig") ||
           name.starts_with("nvidia.com/cuda") || name.find("10de") != std::string_view::npos;
  }
  [[nodiscard]] bool SetsLabel(std::string_view key) const override { return key.starts_with("nvidia.com/"); }

  void SetInitialState(const Hardware& pool, MachineState& state) const override {
    if (pool.nvidia) state.nvidia = InitialState(*pool.nvidia);
  }

  [[nodiscard]] Offer OfferOnPool(const Machine& machine) const override {
    if (!HasOperator(machine.group())) return {};
    return OfferNvidia(*machine.hardware().nvidia, machine.state().nvidia, machine.pcie_tree(), machine.node().labels,
                       machine.node().taints);
  }

  void Infer(std::vector<StatedCount>& counts, const Machine& machine, InferredDevices& into) const override {
    InferNvidia(counts, machine, into);
  }

  void AddDeadCards(const Machine& machine, std::map<std::string, Admission>& into) const override {
    for (const std::int32_t gpu : machine.state().nvidia.dead_gpus) {
      into[GpuName(static_cast<std::size_t>(gpu))] = {
          .fate = Admission::Fate::kCrashes,
          .reason = "Error",
          .message = "a GPU that the pod holds has had a fatal XID",
          .advice =
              "a container restarts on the cards that its pod was given, and the device plugin may still offer "
              "parts of a dead card; drain the node and reset the card"};
    }
  }

  [[nodiscard]] Admission Start(const Machine& machine, const AdmissionRequest& request,
                                Admission admitted) const override {
    const Hardware& hardware = machine.hardware();
    return StartCuda(std::move(admitted), request, machine.group().hardware ? &hardware.runtime : nullptr,
                     hardware.nvidia ? std::string_view(hardware.nvidia->driver) : std::string_view{});
  }

  void DescribePart(const Machine& machine, const Device& device, CardPart& part) const override {
    if (const std::optional<std::size_t> gpu = GpuOfDevice(device.name)) part.pair = *gpu / 2;
    if (device.name.starts_with("MIG-")) {
      part.unit = device.name.substr(0, device.name.find("::"));
      part.takes_turns = part.unit != device.name;
      DescribeInstance(machine, part);
    } else if (part.takes_turns && RunsMps(machine)) {
      // The control daemon gives each client a whole percentage of the threads.
      part.multiprocessors = static_cast<double>(std::max(1L, 100 / std::lround(1 / Cards(device.share)))) / 100;
      part.way = "MPS";
      part.takes_turns = false;
      part.cap_assumption = "an MPS client's speed follows its share of the threads, as a MIG instance's does";
    }
  }

  void Handle(const NodeAction& action, OperatedNode& node) const override {
    if (const auto* xid = std::get_if<XidEvent>(&action)) HandleXid(*xid, node);
    if (const auto* config = std::get_if<MigConfig>(&action)) HandleMigConfig(*config, node);
  }
  void Wake(OperatedNode& node) const override { TakeMigStep(node, AfterMigStep(node.machine().state().nvidia)); }
  void Reboot(MachineState& state) const override { state.nvidia = AfterPluginRestart(std::move(state.nvidia)); }

  std::optional<NodeAction> Relabel(const Machine& machine, std::string_view key,
                                    const std::optional<std::string>& value, MachineState& state) const override {
    if (!HasOperator(machine.group())) return std::nullopt;
    // mig-manager watches this one, and the label then follows its state.
    if (key == kMigConfigLabel && value) return MigConfig{.name = *value};
    if (key == kPluginConfigLabel || key == kWorkloadLabel || key == "nvidia.com/gpu.deploy.device-plugin" ||
        key == "nvidia.com/gpu.deploy.operands") {
      state.nvidia = AfterPluginRestart(std::move(state.nvidia));
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<NodeGroup> Redivided(const NodeGroup& pool, const NodeAction& action) const override {
    if (!HasOperator(pool)) return std::nullopt;
    NodeGroup after = pool;
    if (const auto* config = std::get_if<MigConfig>(&action)) {
      auto hardware = std::make_shared<Hardware>(*pool.hardware);
      hardware->nvidia->mig_config = *config;
      after.hardware = std::move(hardware);
      return after;
    }
    const auto* relabel = std::get_if<LabelEvent>(&action);
    if (relabel == nullptr) return std::nullopt;
    SetLabels(relabel->labels, after.node.labels);
    return Machine(after).node().capacity == Machine(pool).node().capacity ? std::nullopt : std::optional(after);
  }

  [[nodiscard]] std::string WhyNoResource(const Machine& machine) const override {
    if (FindLabel(machine.node().labels, kMigStateLabel) != "pending") return {};
    return "a MIG change is under way, and no GPUs are offered until it ends";
  }

  [[nodiscard]] std::string WhyNoMatch(const Machine& machine, const Requirement& wanted) const override {
    const auto given = FindLabel(machine.node().labels, wanted.key);
    if (!given || !wanted.key.ends_with(".product") || wanted.op != SelectorOperator::kIn) return {};
    for (const std::string& product : wanted.values) {
      if (BareProduct(product) != BareProduct(*given)) continue;
      return fmt::format("the selector wants the product {}, but the label says {}; {}", product, *given,
                         WhyProductsDiffer(product, *given));
    }
    return {};
  }

  void AddEdits(const Machine& machine, const PodTemplate& pod, std::span<const Requirement> missed,
                std::vector<PoolEdit>& into) const override {
    AddNvidiaEdits(machine, pod, missed, into);
  }
};

}  // namespace

const Vendor& NvidiaVendor() {
  static const Nvidia kNvidia;
  return kNvidia;
}

}  // namespace fakefleet
