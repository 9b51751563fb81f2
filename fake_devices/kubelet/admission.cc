#include "fake_devices/kubelet/admission.h"

#include <utility>

#include "fake_devices/rdma/multus.h"
#include "fake_devices/runtime/mpi_start.h"

namespace fakefleet {

AdmissionRequest AdmissionRequestOf(const PodTemplate& pod) {
  AdmissionRequest request;
  for (const Container& container : pod.containers) {
    Resources amounts;
    for (const auto& [resource, amount] : container.requests) {
      if (amount > Amount{} && IsExtendedResource(resource)) amounts.emplace(resource, amount);
    }
    if (!amounts.empty()) request.containers.push_back({.kind = container.kind, .amounts = std::move(amounts)});
  }
  // They matter only with a device, and leaving them out lets more pods share one answer.
  if (!request.containers.empty()) {
    request.runtime_handler = pod.runtime_handler;
    request.cuda = pod.cuda;
  }
  request.failure = AttachmentFailure(pod);
  if (!request.failure) request.failure = LaunchFailure(pod.mpi_launch);
  return request;
}

}  // namespace fakefleet
