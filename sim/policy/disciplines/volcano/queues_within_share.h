#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/policy/disciplines/volcano/queues.h"

namespace fakefleet {

class QueuesByShape {
 public:
  // Replaces the queue's shapes with these, and leaves the argument empty.
  void Set(QueueId id, std::vector<GangShapeId>& shapes);
  [[nodiscard]] auto begin() const { return queues_.begin(); }
  [[nodiscard]] auto end() const { return queues_.end(); }

 private:
  std::map<GangShapeId, std::set<QueueId>> queues_;
  IdVector<QueueId, std::vector<GangShapeId>> shapes_;
};

// For each shape, the queues in which a gang of that shape waits that their deserved share may allow. Any other queue
// is not looked at until its own jobs change, or it comes to deserve what it lacks.
class QueuesWithinShare {
 public:
  // It must outlive this.
  explicit QueuesWithinShare(VolcanoQueues& queues)
      : queues_(queues), awaited_(queues.resources().size(), IdVector<QueueId, double>(queues.size(), kUnlimited)) {}

  // The queue must be looked at again.
  void Touch(QueueId id) { touched_.Add(id); }
  // Calls `offer_all(QueueId)` for the queues that are touched or woken. Requires an up-to-date division.
  template <typename OfferAll>
  void Refresh(OfferAll offer_all) {
    Wake();
    touched_.Take([&](QueueId id) {
      for (auto& awaited : awaited_) awaited[id] = kUnlimited;
      offer_all(id);
      offered_.Set(id, offers_);
      allowed_.Set(id, allowed_offers_);
    });
  }
  // For that callback: a gang of this shape asks for `more`, and its queue would hold `held` beside it.
  void Offer(QueueId id, GangShapeId shape, const Usage& held, const Usage& more);

  // A queue stays here when the division falls, until it is touched.
  [[nodiscard]] const QueuesByShape& allowed() const { return allowed_; }
  [[nodiscard]] const QueuesByShape& offered() const { return offered_; }

 private:
  void Wake();

  VolcanoQueues& queues_;
  QueueList touched_;
  QueuesByShape offered_, allowed_;
  std::vector<GangShapeId> offers_, allowed_offers_;  // Of the queue that is being looked at.
  std::vector<IdVector<QueueId, double>> awaited_;    // By resource: the least share that would allow a refused offer.
  std::uint64_t divisions_seen_ = 0;
};

}  // namespace fakefleet
