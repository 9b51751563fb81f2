#include "scenarios/kube/inventory/mpijob_operator.h"

#include <fmt/format.h>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/quote.h"

namespace fakefleet {

MpiOperator ReadMpiOperator(const Field& flags) {
  flags.RefuseKeysBut({"gpus-per-node", "processing-units-per-node", "processing-resource-type", "cluster-domain",
                       "gang-scheduling", "enable-gang-scheduling"});
  for (const Field& gang : {flags["gang-scheduling"], flags["enable-gang-scheduling"]}) {
    if (gang) gang.Warn("this flag has no effect here; choose a policy that starts jobs whole, such as coscheduling");
  }
  const MpiOperator defaults;
  return {
      .gpus_per_node = flags["gpus-per-node"].Integer(1, kMaxInt32).value_or(defaults.gpus_per_node),
      .processing_units_per_node =
          flags["processing-units-per-node"].Integer(1, kMaxInt32).value_or(defaults.processing_units_per_node),
      .processing_resource = ReadProcessingResource(flags["processing-resource-type"], defaults.processing_resource),
      .cluster_domain = std::string(OptionalName(flags["cluster-domain"], NameForm::kDnsSubdomain))};
}

std::string ReadProcessingResource(const Field& type, const std::string& otherwise) {
  const std::string_view name = TextOrEmpty(type);
  if (name.empty()) return otherwise;
  if (name == kCpu || name == kNvidiaGpu) return std::string(name);
  type.Doubt(fmt::format("mpi-operator takes {} to mean {}", Quote(name), kNvidiaGpu), "write cpu or nvidia.com/gpu");
  return std::string(kNvidiaGpu);
}

}  // namespace fakefleet
