#include "sim/policy/placements/extenders/reporting.h"

#include <utility>

#include "sim/scheduler/capacity.h"

namespace fakefleet {
namespace {

class ReportingDiscipline : public Discipline {
 public:
  ReportingDiscipline(const PolicyContext& context, ExtenderPlacement* extenders, std::unique_ptr<Discipline> inner)
      : context_(context), extenders_(extenders), inner_(std::move(inner)) {}

  void OnPodWaiting(PodId pod) override { inner_->OnPodWaiting(pod); }
  void OnPodPlacedByName(PodId pod) override { inner_->OnPodPlacedByName(pod); }
  void OnNodeFreed(NodeId node) override { inner_->OnNodeFreed(node); }
  void Schedule() override { inner_->Schedule(); }
  bool HasRoomFor(PodId pod) override { return inner_->HasRoomFor(pod); }
  std::optional<QueueHold> QueueHolding(PodId pod) override { return inner_->QueueHolding(pod); }

  void OnPodGone(PodId pod) override {
    if (extenders_ != nullptr) extenders_->Forget(pod);
    inner_->OnPodGone(pod);
  }

  std::optional<std::pair<std::string, std::string>> WhyWaiting(PodId pod) override {
    const PlacementRefusal* refusal = extenders_ == nullptr ? nullptr : extenders_->RefusalOf(pod);
    // Once the cluster has filled up, what an extender said earlier is no longer the reason.
    if (refusal == nullptr || !FitsSomewhere(pod)) return inner_->WhyWaiting(pod);
    return std::pair(refusal->is_error ? "SchedulerError" : "Unschedulable", refusal->message);
  }

  std::vector<std::string> Warnings() override {
    std::vector<std::string> warnings = inner_->Warnings();
    if (extenders_ != nullptr) {
      for (std::string& text : extenders_->Warnings()) warnings.push_back(std::move(text));
    } else if (context_.extender_client == nullptr) {
      warnings.emplace_back(
          "the scheduler's extenders were not contacted, so pods were placed without them; to let run or explain "
          "contact them, add --contact-extenders");
    } else {
      warnings.emplace_back("the scheduler's extenders were not contacted: only the placement kube-default asks them");
    }
    return warnings;
  }

 private:
  [[nodiscard]] bool FitsSomewhere(PodId pod) const {
    const ShapePlugins& plugins = context_.framework.For(context_.cluster.pods()[pod].shape);
    return AnyNodePasses(plugins, context_.cluster.nodes(), pod);
  }

  PolicyContext context_;
  ExtenderPlacement* extenders_;  // Null if they are not asked.
  std::unique_ptr<Discipline> inner_;
};

}  // namespace

std::unique_ptr<Discipline> WithExtenderReports(const PolicyContext& context, ExtenderPlacement* extenders,
                                                std::unique_ptr<Discipline> discipline) {
  if (!context.cluster.scenario().extenders) return discipline;
  return std::make_unique<ReportingDiscipline>(context, extenders, std::move(discipline));
}

}  // namespace fakefleet
