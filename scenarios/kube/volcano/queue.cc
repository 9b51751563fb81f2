#include <fmt/format.h>

#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/volcano/volcano.h"

namespace fakefleet {
namespace {

void WarnOfOmissions(const Field& spec) {
  if (const std::string_view parent = TextOrEmpty(spec["parent"]); !parent.empty() && parent != "root") {
    spec["parent"].Warn("a hierarchy of Volcano queues is not modelled: every queue is at the top");
  }
  for (const std::string_view key : {"deserved", "affinity", "extendClusters"}) {
    if (spec[key]) spec[key].Warn(fmt::format("a Volcano Queue's {} is not modelled, and has no effect", key));
  }
  if (TextOrEmpty(spec["dequeueStrategy"]) == "fifo") {
    spec["dequeueStrategy"].Warn("dequeueStrategy is not modelled: a job that does not fit is passed over");
  }
  if (spec["capability"][kPods]) spec["capability"][kPods].Warn("a Volcano Queue's limit on pods is not modelled");
}

}  // namespace

VolcanoQueue ReadVolcanoQueue(const Field& object, std::string name) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"weight", "capability", "guarantee", "priority", "reclaimable", "parent", "deserved", "affinity",
                     "extendClusters", "type", "dequeueStrategy"});
  spec["guarantee"].DoubtKeysBut({"resource"});
  WarnOfOmissions(spec);
  const std::string_view state = TextOrEmpty(object["status"]["state"]);
  VolcanoQueue queue{.name = std::move(name),
                     .weight = ReadInt32(spec["weight"], 1).value_or(1),
                     .priority = ReadInt32(spec["priority"], 0).value_or(0),
                     .capability = ReadResources(spec["capability"]),
                     .guarantee = ReadResources(spec["guarantee"]["resource"]),
                     .reclaimable = spec["reclaimable"].Boolean().value_or(true),
                     .is_closed = state == "Closed" || state == "Closing"};
  for (const auto& [resource, most] : queue.capability) {
    if (AmountOf(queue.guarantee, resource) <= most) continue;
    spec["guarantee"]["resource"][resource].Error("is more than the queue's capability",
                                                  fmt::format("lower it to {}", FormatQuantity(resource, most)));
  }
  return queue;
}

}  // namespace fakefleet
