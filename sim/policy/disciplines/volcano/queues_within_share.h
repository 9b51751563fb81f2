#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/policy/disciplines/volcano/queues.h"

namespace fakefleet {

class QueuesByShape {
 public:
  // Replaces the queue's shapes with these, and leaves the argument empty.
  void Set(VolcanoQueueId id, std::vector<GangShapeId>& shapes);
  [[nodiscard]] auto begin() const { return queues_.begin(); }
  [[nodiscard]] auto end() const { return queues_.end(); }

 private:
  std::map<GangShapeId, std::set<VolcanoQueueId>> queues_;
  IdVector<VolcanoQueueId, std::vector<GangShapeId>> shapes_;
};

// For each shape, the queues in which a gang of that shape waits that their deserved share may allow. Any other queue
// sleeps until its own books change, or the division rises to what it lacks.
class Hopefuls {
 public:
  // It must outlive this.
  explicit Hopefuls(VolcanoQueues& queues);

  // The queue must be looked at again.
  void Touch(VolcanoQueueId id) { touched_.Add(id); }
  // Calls `offer_all(VolcanoQueueId)` for the queues that are touched or woken. Requires an up-to-date division.
  template <typename OfferAll>
  void Refresh(OfferAll offer_all) {
    Wake();
    touched_.Take([&](VolcanoQueueId id) {
      offer_all(id);
      File(id);
    });
  }
  // For that callback: a gang of this shape asks for `more`, and its queue would hold `held` beside it.
  void Offer(VolcanoQueueId id, GangShapeId shape, const Usage& held, const Usage& more);

  // A queue stays here when the division falls, until it is touched.
  [[nodiscard]] const QueuesByShape& allowed() const { return allowed_; }
  [[nodiscard]] const QueuesByShape& offered() const { return offered_; }

 private:
  void Wake();
  void File(VolcanoQueueId id);

  VolcanoQueues& queues_;
  QueueList touched_;
  QueuesByShape offered_, allowed_;
  std::vector<SummaryTree<Division::Levels>> alarms_;  // By resource.
  // Of the offers so far.
  std::vector<GangShapeId> offers_, allowed_offers_;
  Usage awaited_;
};

}  // namespace fakefleet
