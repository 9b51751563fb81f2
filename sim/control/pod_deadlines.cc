#include "sim/control/pod_deadlines.h"

#include <utility>

namespace fakefleet {

PodDeadlines::PodDeadlines(const RunContext& context, PodObservers& observers, std::function<void(PodId)> expire)
    : context_(context) {
  passes_ = context.loop.Register(Stage::kFault, [this, expire = std::move(expire)](TimerSubject subject) {
    const Pods& pods = context_.cluster.pods();
    if (!pods.Is(PodOf(subject), PodState::kRunning) && !pods.Is(PodOf(subject), PodState::kStuck)) return false;
    expire(PodOf(subject).id);
    return true;
  });
  if (context.catalog.has_pod_deadlines()) observers.Add(*this);
}

void PodDeadlines::OnPodBound(PodId id) {
  const Pods& pods = context_.cluster.pods();
  if (const Duration deadline = context_.catalog[pods[id].series].deadline; deadline != kForever) {
    context_.loop.Post(context_.loop.now() + deadline, passes_, SubjectOf(pods.HandleOf(id)));
  }
}

}  // namespace fakefleet
