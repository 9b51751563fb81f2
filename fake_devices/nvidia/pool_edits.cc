// The changes to a pool's GPU Operator and container runtime that `explain` tries.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "fake_devices/nvidia/offer.h"
#include "models/kube/taint_meaning.h"

namespace fakefleet {
namespace {

using Edits = std::vector<PoolEdit>;
using Words = std::vector<std::string>;

template <typename Change>
auto OnGpus(const Change& change) {
  return [change](Hardware& hardware) {
    if (hardware.nvidia) change(*hardware.nvidia);
  };
}

PoolEdit AddHandler(const ContainerRuntime& now, const std::string& handler) {
  Words handlers = now.handlers;
  handlers.push_back(handler);
  return {"runtime-handler",
          fmt::format("add {} to runtime.handlers", handler),
          {fmt::format("runtime.handlers=[{}]", fmt::join(handlers, ", "))},
          [handlers](Hardware& hardware) { hardware.runtime.handlers = handlers; }};
}

void EditRuntime(const ContainerRuntime& now, const PodTemplate& pod, Edits& edits) {
  const std::string handler = pod.runtime_handler.empty() ? "nvidia" : pod.runtime_handler;
  if (std::ranges::count(now.handlers, handler) == 0) edits.push_back(AddHandler(now, handler));
  if (now.default_handler != "nvidia") {
    PoolEdit edit{.kind = "default-runtime", .words = "set runtime.default to nvidia"};
    edit.settings = {"runtime.default=nvidia"};
    Words handlers = now.handlers;
    if (std::ranges::count(handlers, "nvidia") == 0) {
      const PoolEdit addition = AddHandler(now, "nvidia");
      edit.words += " and " + addition.words;
      edit.settings.push_back(addition.settings.front());
      handlers.emplace_back("nvidia");
    }
    edit.apply = [handlers](Hardware& hardware) {
      hardware.runtime.default_handler = "nvidia";
      hardware.runtime.handlers = handlers;
    };
    edits.push_back(std::move(edit));
  }
  if (!now.cdi) {
    edits.push_back(
        {"cdi", "set runtime.cdi to true", {"runtime.cdi=true"}, [](Hardware& each) { each.runtime.cdi = true; }});
  }
}

void EditDriver(const NvidiaGpus& now, const PodTemplate& pod, Edits& edits) {
  const std::string recent = NvidiaGpus{}.driver;
  if (pod.cuda.empty() || now.driver == recent) return;
  edits.push_back({"driver",
                   fmt::format("set nvidia.driver to a newer one, such as {}", recent),
                   {"nvidia.driver=" + recent},
                   OnGpus([recent](NvidiaGpus& gpus) { gpus.driver = recent; })});
}

void EditOperandTolerations(const NvidiaGpus& now, const std::vector<Taint>& taints, Edits& edits) {
  std::vector<Toleration> added;
  std::set<std::string_view> keys, places;
  for (const Taint& taint : taints) {
    const bool bars_operands = KeepsOff(taint, now.operand_tolerations);
    const bool bars_driver = KeepsOff(taint, now.driver_tolerations);
    if (!bars_operands && !bars_driver) continue;
    if (MeaningOf(taint) != TaintMeaning::kDedicated) return;
    added.push_back({.key = taint.key, .any_value = true, .effect = taint.effect});
    keys.insert(taint.key);
    if (bars_operands) places.insert("the ClusterPolicy's daemonsets.tolerations");
    if (bars_driver) places.insert("the NVIDIADriver's tolerations");
  }
  if (added.empty()) return;
  edits.push_back({.kind = "operator-toleration",
                   .words = fmt::format("let the GPU Operator's pods in: add {} to {}", fmt::join(keys, ", "),
                                        fmt::join(places, " and ")),
                   .apply = OnGpus([added](NvidiaGpus& gpus) {
                     for (auto* const list : {&gpus.operand_tolerations, &gpus.driver_tolerations}) {
                       if (*list) (*list)->insert((*list)->end(), added.begin(), added.end());
                     }
                   })});
}

// Those that the pod names, as a resource or in a product label.
std::set<std::string> AskedProfiles(const PodTemplate& pod, std::span<const Requirement> missed) {
  std::set<std::string> profiles;
  const auto take = [&](std::string_view text, std::string_view marker, std::string_view suffix) {
    const std::size_t at = text.find(marker);
    if (at == std::string_view::npos) return;
    text.remove_prefix(at + marker.size());
    profiles.emplace(text.substr(0, text.find(suffix)));
  };
  for (const auto& request : TotalRequests(pod)) take(request.first, "nvidia.com/mig-", ".shared");
  for (const Requirement& wanted : missed) {
    for (const std::string& value : wanted.values) take(value, "-MIG-", "-SHARED");
  }
  return profiles;
}

// Never the strategy none: it offers cards in MIG mode as whole GPUs, on which nothing can run.
void EditMig(const NvidiaGpus& now, const PodTemplate& pod, std::span<const Requirement> missed, Edits& edits) {
  std::vector<std::string> layouts;
  for (const std::string& profile : AskedProfiles(pod, missed)) layouts.push_back("all-" + profile);
  if (layouts.empty()) layouts.emplace_back("all-disabled");
  if (!now.has_standard_mig_names) {
    for (const auto& named : now.mig_configs) layouts.push_back(named.first);
  }
  for (const std::string& name : layouts) {
    edits.push_back({"mig-config",
                     "set nvidia.migConfig to " + name,
                     {"nvidia.migConfig=" + name},
                     OnGpus([name](NvidiaGpus& gpus) { gpus.mig_config = {.name = name}; })});
  }
  for (const MigStrategy strategy : {MigStrategy::kSingle, MigStrategy::kMixed}) {
    const std::string name = strategy == MigStrategy::kSingle ? "single" : "mixed";
    edits.push_back({"mig-strategy",
                     "set nvidia.migStrategy to " + name,
                     {"nvidia.migStrategy=" + name},
                     OnGpus([strategy](NvidiaGpus& gpus) { gpus.plugin_strategy = gpus.gfd_strategy = strategy; })});
  }
}

void EditSharing(const NvidiaGpus& now, Edits& edits) {
  if (now.plugin_config.sharing.way == GpuSharing::Way::kNone && now.plugin_configs.empty()) return;
  const auto add = [&edits](const std::string& kind, std::string_view field, bool value, auto member) {
    edits.push_back({.kind = kind,
                     .words = fmt::format("set {} to {} in nvidia.sharing or the plugin's ConfigMap", field, value),
                     .apply = OnGpus([member, value](NvidiaGpus& gpus) {
                       gpus.plugin_config.sharing.*member = value;
                       for (auto& named : gpus.plugin_configs) named.second.sharing.*member = value;
                     })});
  };
  add("rename-shared", "renameByDefault", true, &GpuSharing::rename_by_default);
  add("rename-shared", "renameByDefault", false, &GpuSharing::rename_by_default);
  add("shared-request-limit", "failRequestsGreaterThanOne", false, &GpuSharing::fail_requests_greater_than_one);
}

}  // namespace

void AddNvidiaEdits(const Machine& machine, const PodTemplate& pod, std::span<const Requirement> missed, Edits& edits) {
  const Hardware& hardware = machine.hardware();
  EditRuntime(hardware.runtime, pod, edits);
  if (!hardware.nvidia) return;
  EditDriver(*hardware.nvidia, pod, edits);
  EditOperandTolerations(*hardware.nvidia, machine.group().node.taints, edits);
  EditMig(*hardware.nvidia, pod, missed, edits);
  EditSharing(*hardware.nvidia, edits);
}

}  // namespace fakefleet
