#pragma once

#include <string>

#include "sim/engine/engine.h"
#include "sim/explain/diagnosis/cause.h"
#include "sim/explain/dump/dump_causes.h"

namespace fakefleet {

// The queue whose quota the pod's job counts against: a ClusterQueue, if it names a LocalQueue. Empty if it names none.
std::string QueueOf(const RunContext& context, PodId pod);

// For the reason and the message of Engine::WhyHeldBack. The engine and the holders must outlive the cause.
Cause HeldBackCause(Engine& engine, const DumpHolders& holders, PodId pod, const std::string& reason,
                    std::string message);

// Likewise.
Cause RefusalCause(const Engine& engine, const DumpHolders& holders, const RefusedPods& pods);

Cause CauseFromDump(const DumpCause& cause);

}  // namespace fakefleet
