#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/cluster/catalog.h"
#include "sim/cluster/job.h"
#include "sim/extender_client.h"
#include "sim/scheduler/plain_scan.h"

namespace fakefleet {

// One decision the way kube-scheduler makes it with extenders.
struct Consultation {
  PlainScan scan;  // Of the nodes that every extender passed. An extender's score goes by its URL.
  std::map<NodeId, std::string> refusals;       // The nodes that one did not, with its reason.
  std::optional<std::string> error;             // Of an extender that is not ignorable. Then no node is left.
  std::map<std::string, std::string> warnings;  // By the call that failed.

  // Whether the pod had somewhere to go until the extenders were asked.
  [[nodiscard]] bool is_refused() const { return scan.sample.empty() && (error || !refusals.empty()); }
};

// Asks the scenario's extenders, of which there must be some. It changes nothing in the run.
class Extenders {
 public:
  // All must outlive it.
  Extenders(Framework& framework, const Sampling& sampling, const Catalog& catalog, const JobTable& jobs,
            ExtenderClient& client)
      : framework_(framework), sampling_(sampling), catalog_(catalog), jobs_(jobs), client_(client) {}

  [[nodiscard]] bool AreInterestedIn(PodId pod) const;
  [[nodiscard]] Consultation Consult(PodId pod) const;
  // The Pending message of a pod that has just been refused.
  [[nodiscard]] std::string RefusalMessage(const Consultation& consultation, PodId pod) const;

 private:
  [[nodiscard]] const PodTemplate& SpecOf(PodId pod) const { return *catalog_[cluster_.pods()[pod].series].pod; }
  [[nodiscard]] ExtenderQuestion Question(PodId id, std::span<const NodeId> nodes) const;
  void FilterByAll(PodId pod, Consultation& result) const;
  void Filter(const Extender& extender, PodId pod, Consultation& result) const;
  void Prioritize(const Extender& extender, PodId pod, Consultation& result) const;

  Framework& framework_;
  const Cluster& cluster_ = framework_.cluster();
  const std::vector<Extender>& extenders_ = cluster_.scenario().extenders->extenders;
  const Sampling& sampling_;
  const Catalog& catalog_;
  const JobTable& jobs_;
  ExtenderClient& client_;
};

}  // namespace fakefleet
