#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/scenario/job_template.h"
#include "scenarios/document/diagnostics.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// By any of these a pod names its PodGroup of coscheduling.
inline constexpr auto kGroupLabels = std::to_array<std::string_view>(
    {"scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io", "pod-group.scheduling.sigs.k8s.io/name"});

// The PodGroups of coscheduling and Volcano, and the jobs whose pods name them, in either order.
class PodGroups {
 public:
  // Each gives the group's NAMESPACE/NAME.
  std::string ReadCoscheduling(const Field& object);
  std::string ReadVolcano(const Field& object);

  // Notes the group that the pods name, if they do. Each of `pods` is a Pod or a pod template.
  void Join(std::span<const Field> pods, const std::shared_ptr<JobTemplate>& job);

  // Whether this job was the last to join a group.
  [[nodiscard]] bool JoinedLast(const JobTemplate& job) const {
    return !members_.empty() && members_.back().job.get() == &job;
  }

  // Gives the jobs their groups' rules and queues.
  void Resolve(Diagnostics& diagnostics) const;

 private:
  struct Group {
    GangSpec gang;
    std::string queue;
  };
  struct Member {
    std::shared_ptr<JobTemplate> job;
    std::string group;
    Location place;
    bool is_dumped = false;
  };

  std::string Add(const Field& object, Group group);

  std::map<std::pair<std::string, std::string>, Group> groups_;  // By namespace and name.
  std::vector<Member> members_;
};

}  // namespace fakefleet
