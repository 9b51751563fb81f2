#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "models/scenario/admission_config.h"
#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {

// The LimitRanges and ResourceQuotas of the input.
class AdmissionObjects {
 public:
  // Both return NAMESPACE/NAME.
  std::string ReadLimitRange(const Field& object);
  std::string ReadQuota(const Field& object);
  // The dump's pods are submitted afresh, so what its quotas report as used is not held at the start.
  void NoteReplay() { is_replay_ = true; }

  // Changes a new pod as the API server's plugins do. Whether it is then refused is for the run to find.
  void Mutate(PodDraft& draft, const Scenario& scenario) const;
  // For Scenario::admission. The workloads are those that hold the pods of a dump.
  std::shared_ptr<const AdmissionConfig> Resolve(std::span<const Workload> workloads, Diagnostics& diagnostics);

 private:
  // The status.used of a quota.
  struct Report {
    std::size_t quota = 0;  // Among those of its namespace.
    Resources used;
    Location place;
  };

  AdmissionConfig config_;
  std::map<std::string, std::vector<Report>, std::less<>> reports_;  // By namespace.
  bool is_replay_ = false;
};

}  // namespace fakefleet
