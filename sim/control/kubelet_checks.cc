#include "sim/control/kubelet_checks.h"

namespace fakefleet {

std::optional<Admission> CheckGeneralFit(const Cluster& cluster, const PluginRegistry& registry, PodId id,
                                         const PodTemplate& written) {
  for (const PluginSpec* spec : registry.repeated_by_kubelet()) {
    if (const std::optional<KubeletRefusal> refusal = spec->admit(cluster, id, written)) {
      return Admission{.fate = Admission::Fate::kRefused,
                       .reason = refusal->reason,
                       .message = "Pod was rejected: " + refusal->message,
                       .advice =
                           "a pod with a nodeName skips the scheduler, so it fails rather than waits; select the node "
                           "by its kubernetes.io/hostname label instead"};
    }
  }
  return std::nullopt;
}

}  // namespace fakefleet
