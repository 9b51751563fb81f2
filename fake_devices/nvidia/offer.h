#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fake_devices/kubelet/admission.h"
#include "fake_devices/nvidia/state.h"
#include "fake_devices/pcie/pcie_tree.h"
#include "fake_devices/vendor.h"
#include "models/hardware/hardware.h"
#include "models/hardware/nvidia.h"
#include "models/kube/labels.h"

namespace fakefleet {

const Vendor& NvidiaVendor();

// As Vendor::Infer and Vendor::AddEdits.
void InferNvidia(std::vector<StatedCount>& all, const Machine& machine, InferredDevices& into);
void AddNvidiaEdits(const Machine& machine, const PodTemplate& pod, std::span<const Requirement> missed,
                    std::vector<PoolEdit>& edits);

// Whether the taint bars those of the operator's pods that have these tolerations.
bool KeepsOff(const Taint& taint, const std::optional<std::vector<Toleration>>& tolerations);

// What the GPU Operator and its operands add to a node. `node_labels` are NFD's and the user's. They and the
// taints decide which of the operands run. `tree` must hold gpus.count GPUs.
Offer OfferNvidia(const NvidiaGpus& gpus, const NvidiaState& state, const std::shared_ptr<const PcieTree>& tree,
                  const Labels& node_labels, std::span<const Taint> taints = {});

// What becomes of an admitted pod that holds an NVIDIA device. What is unknown does not stop it: a null `runtime`, an
// empty `driver`, or a request that states no CUDA version.
Admission StartCuda(Admission admitted, const AdmissionRequest& request, const ContainerRuntime* runtime,
                    std::string_view driver);

}  // namespace fakefleet
