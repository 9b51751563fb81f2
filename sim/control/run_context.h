#pragma once

#include "sim/cluster/catalog.h"
#include "sim/ledger/demand.h"
#include "sim/ledger/journal.h"
#include "sim/ledger/ledger.h"
#include "sim/ledger/waits.h"

namespace fakefleet {

// What the parts of a run share. All of it outlives them.
struct RunContext {
  Cluster& cluster;
  const Catalog& catalog;
  JobTable& jobs;
  EventLoop& loop;
  Journal& journal;
  Ledger& ledger;
  Demand& demand;
  Waits& waits;
  Framework& framework;

  [[nodiscard]] Levels& LevelsNow() const { return ledger.LevelsAt(loop.now()); }
  // Requires that the pod has a node.
  [[nodiscard]] bool IsOnDeadNode(PodId pod) const {
    return cluster.nodes().KindOf(cluster.pods()[pod].node).machine->state().failures > 0;
  }
};

}  // namespace fakefleet
