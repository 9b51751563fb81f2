#pragma once

#include <memory>

#include "sim/policy/policy.h"

namespace fakefleet {

// kube-scheduler's loop: one pod at a time, by priority, with backoff and preemption.
std::unique_ptr<Discipline> MakeKubeDiscipline(const PolicyContext& context, Placement& placement);
// The Coscheduling plugin with its default arguments: pods are placed one by one, and hold their nodes until their
// PodGroup reaches its minimum, is rejected, or times out.
std::unique_ptr<Discipline> MakeCoscheduling(const PolicyContext& context, Placement& placement);
// All or nothing, by priority and then arrival. A gang that does not fit blocks nobody, and nobody is preempted.
std::unique_ptr<Discipline> MakeGangDiscipline(const PolicyContext& context, Placement& placement);
// EASY backfill: as above, but a later gang may pass only if, by the estimates, it does not delay the first.
std::unique_ptr<Discipline> MakeBackfillDiscipline(const PolicyContext& context, Placement& placement);
// Volcano's actions: gangs, in queues that share the cluster by weight.
std::unique_ptr<Discipline> MakeVolcano(const PolicyContext& context, Placement& placement);

// In order of arrival. The first stops at a gang that does not fit, and the second passes over it.
std::unique_ptr<Discipline> MakeFifo(const PolicyContext& context, Placement& placement);
std::unique_ptr<Discipline> MakeFirstFit(const PolicyContext& context, Placement& placement);

// These preempt. First goes the gang with the fewest GPUs, the least remaining time, or the least of their product.
std::unique_ptr<Discipline> MakeSmallestFirst(const PolicyContext& context, Placement& placement);
std::unique_ptr<Discipline> MakeSrtf(const PolicyContext& context, Placement& placement);
std::unique_ptr<Discipline> MakeSrsf(const PolicyContext& context, Placement& placement);
// Tiresias's three queues, by the time that a gang has run, or by that time times its GPUs.
std::unique_ptr<Discipline> MakeLas(const PolicyContext& context, Placement& placement);
std::unique_ptr<Discipline> MakeLasGpu(const PolicyContext& context, Placement& placement);

}  // namespace fakefleet
