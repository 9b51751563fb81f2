#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "models/scenario/name_labels.h"
#include "models/scenario/scenario.h"
#include "models/scenario/snapshot.h"
#include "reports/render/list_writer.h"

namespace fakefleet {

// What controllers make for one job or one pod, which a template that many share cannot hold.
class Controllers {
 public:
  // The scenario must outlive this.
  explicit Controllers(const Scenario& scenario);

  // Of an MPIJob, the ConfigMap with its hostfile, and its PodGroup. Other jobs have none.
  void AddObjects(const JobSnapshot& job, ListWriter& list);

  // Gives a pod the labels that name its job, its index and a PodGroup added before, and pins it if it is a daemon.
  void Complete(const PodSnapshot& pod, nlohmann::json& object) const;

 private:
  struct Owner {
    const Workload* workload;
    const JobTemplate* job;
    const Role* role;
  };
  void Note(const Workload& workload, const JobTemplate& job);

  std::map<const Workload*, NameLabels> names_;
  std::unordered_map<const PodTemplate*, Owner> owners_;
  std::set<std::pair<std::string, std::string>> pod_groups_;  // By namespace and name.
};

}  // namespace fakefleet
