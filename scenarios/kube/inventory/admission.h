#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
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
  // The job's object exists already, so no quota can refuse it.
  void NoteDumped(std::shared_ptr<const JobTemplate> job) { dumped_.insert(std::move(job)); }

  // Changes a new pod as the API server's plugins do. Whether it is then refused is for the run to find.
  void Mutate(PodDraft& draft, const Scenario& scenario) const;
  // For Scenario::admission. The workloads are those that hold the pods of a dump.
  std::shared_ptr<const AdmissionConfig> Resolve(std::span<const Workload> workloads, Diagnostics& diagnostics);
  // A run refuses only pods, so it is a guess if the scenario's jobs could exceed a quota on workloads or claims.
  void CheckObjectQuotas(const Scenario& scenario, Diagnostics& diagnostics) const;

 private:
  // The status.used of a quota.
  struct Report {
    std::size_t quota = 0;  // Among those of its namespace.
    Resources used;
    Location place;
    Resources of_pods;  // What the dumped pods of the input add up to.
  };
  // One key of a quota on other objects than pods.
  struct ObjectQuota {
    std::string namespace_name, key;
    Amount hard, used;
    Location place;
  };

  void ReadObjectQuota(const Field& entry, const Field& object);
  void Reconcile(const Report& report, const std::string& namespace_name, Diagnostics& diagnostics);

  AdmissionConfig config_;
  std::vector<ObjectQuota> object_quotas_;
  std::set<std::shared_ptr<const JobTemplate>> dumped_;
  std::map<std::string, std::vector<Report>, std::less<>> reports_;  // By namespace.
  bool is_replay_ = false;
};

}  // namespace fakefleet
