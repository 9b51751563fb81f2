#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "models/scenario/job_template.h"
#include "models/scenario/kueue_config.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/priority_classes.h"

namespace fakefleet {

inline constexpr std::string_view kKueueQueueLabel = "kueue.x-k8s.io/queue-name";

// Kueue's objects, and what jobs ask of it, in any order.
class KueueObjects {
 public:
  void ReadClusterQueue(const Field& object, std::string name);
  // Returns NAMESPACE/NAME.
  std::string ReadLocalQueue(const Field& object);
  void ReadFlavor(const Field& object, const std::string& name);
  void ReadTopology(const Field& object, const std::string& name);
  void ReadPriorityClass(const Field& object, const std::string& name);

  // Call it for each pod template of a job, and then ReadRequest for the job.
  void ReadTopologyRequest(const Field& metadata, const PodTemplate& pod);
  void ReadRequest(const Field& object, std::span<const Field> pod_templates, JobTemplate& job);

  // Null if there is no ClusterQueue.
  std::shared_ptr<const KueueConfig> Resolve(Diagnostics& diagnostics);
  // The uses of WorkloadPriorityClasses that Resolve did not find.
  [[nodiscard]] const std::vector<MissingClass>& MissingClasses() const { return missing_classes_; }

 private:
  struct Reference {
    std::string name;
    Location place;
    bool is_dumped = false;
  };

  KueueConfig config_;
  std::vector<Reference> queues_;
  std::map<std::string, std::vector<std::string>> topologies_;
  std::map<std::string, Reference> topology_of_flavor_;
  std::map<std::string, std::int32_t> priorities_;
  std::map<const PodTemplate*, TopologyRequest> topology_requests_;  // Of the job being read.
  std::vector<std::pair<std::shared_ptr<KueueRequest>, Reference>> priority_claims_;
  std::set<std::string> classes_in_use_;  // By jobs in queues; "" is no class.
  std::vector<MissingClass> missing_classes_;
};

// A ClusterQueue's `preemption`.
QueuePreemption ReadQueuePreemption(const Field& field);

}  // namespace fakefleet
