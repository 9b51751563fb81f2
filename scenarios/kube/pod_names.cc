#include "scenarios/kube/pod_names.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace fakefleet {

void SeparatePodNames(std::span<WorkloadNote> workloads) {
  std::vector<Workload*> controllers;
  for (const WorkloadNote& note : workloads) {
    if (note.lineage == nullptr || note.lineage->self.kind.empty()) continue;
    if (note.workload->job->groups) controllers.push_back(note.workload);
  }
  std::ranges::stable_partition(controllers, [](const Workload* one) { return one->job->kind == "StatefulSet"; });
  std::set<std::pair<std::string_view, std::string_view>> taken;
  for (Workload* const controller : controllers) {
    if (taken.emplace(controller->job->namespace_name, controller->name).second) continue;
    JobTemplate job = *controller->job;
    std::string& suffix = job.roles.front().suffix = "-";
    for (const char letter : job.kind) suffix += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    controller->job = std::make_shared<const JobTemplate>(std::move(job));
  }
}

}  // namespace fakefleet
