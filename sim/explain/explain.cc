#include "sim/explain.h"

#include <fmt/format.h>

#include "sim/explain/attempt.h"

namespace fakefleet {
namespace {

class Watcher : public AttemptObserver {
 public:
  Watcher(const Scenario& scenario, std::string_view pod, WhichAttempt which, const RunOptions& options)
      : which_(which), explanation_{.pod = std::string(pod)}, engine_(scenario, options, nowhere_, this) {
    engine_.context().journal.Listen([this](const PodRecord& record) { OnRecord(record); });
    engine_.Run(scenario.until);
    DescribeIfStillWaiting();
    explanation_.warnings = engine_.Finish().warnings;
  }

  PodExplanation Take() {
    if (!exists_) throw ScenarioError(fmt::format("--pod: there is no pod {}", explanation_.pod));
    return std::move(explanation_);
  }

  void BeforeAttempt(PodId pod) override {
    is_watching_ = WantsAttempt() && engine_.context().journal.NameOf(pod) == explanation_.pod;
    if (is_watching_) explanation_.attempt = DescribeAttempt(engine_, pod);
  }

  void AfterAttempt(PodId /*pod*/, std::optional<NodeId> chosen, const std::optional<Preemption>& preemption) override {
    if (is_watching_) AddOutcome(*explanation_.attempt, engine_.context(), chosen, preemption);
  }

 private:
  [[nodiscard]] bool WantsAttempt() const { return which_ == WhichAttempt::kLast || !explanation_.attempt; }

  void DescribeIfStillWaiting() {
    const Pods& pods = engine_.context().cluster.pods();
    for (const PodId pod : pods.ids()) {
      if (pods[pod].state == PodState::kWaiting && pods[pod].nominated == kNo<NodeId>) BeforeAttempt(pod);
    }
  }

  void OnRecord(const PodRecord& record) {
    const Journal& journal = engine_.context().journal;
    if (journal.NameOf(record) != explanation_.pod) return;
    exists_ = true;
    const PodStatus status = journal.StatusOf(record);
    explanation_.phase = status.phase;
    explanation_.node = status.node;
    explanation_.reason = status.reason;
    explanation_.message = status.message;
    explanation_.submitted = record.submitted;
    explanation_.bound = record.bound;
    explanation_.finished = record.finished;
  }

  WhichAttempt which_;
  PodExplanation explanation_;
  bool exists_ = false, is_watching_ = false;
  NullRecorder nowhere_;
  Engine engine_;
};

}  // namespace

PodExplanation ExplainPod(const Scenario& scenario, std::string_view pod, WhichAttempt which,
                          const RunOptions& options) {
  return Watcher(scenario, pod, which, options).Take();
}

}  // namespace fakefleet
