#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "fake_devices/machine.h"
#include "fake_devices/nvidia/state.h"

namespace fakefleet::kubelet_test {

using Names = std::vector<std::string>;

inline NodeGroup PoolOf(Hardware hardware) {
  return {.name = "n", .is_pool = true, .hardware = std::make_shared<const Hardware>(std::move(hardware))};
}

inline NodeGroup NodeObject(const Resources& offered, Labels labels = {}) {
  return {.name = "n", .node = {.labels = std::move(labels), .capacity = offered, .allocatable = offered}};
}

inline Hardware A100s(std::int32_t count) {
  return {.nvidia = NvidiaGpus{.product = "NVIDIA-A100-SXM4-40GB", .count = count}};
}

inline AdmissionRequest::ContainerRequest Gpus(std::int64_t count, ContainerKind kind = ContainerKind::kApp) {
  return {.kind = kind, .amounts = {{"nvidia.com/gpu", Amount{count}}}};
}

inline Names NamesOf(const Machine& machine, const Admission& admission) {
  Names names;
  for (const DeviceId id : admission.devices) names.push_back(machine.devices()[id].name);
  return names;
}

inline DeviceBits Busy(const std::vector<std::size_t>& ids) {
  DeviceBits bits;
  for (const std::size_t id : ids) bits.Add(IdAt<DeviceId>(id));
  return bits;
}

}  // namespace fakefleet::kubelet_test
