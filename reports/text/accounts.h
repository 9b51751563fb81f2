#pragma once

#include <array>
#include <string_view>

namespace fakefleet {

// A part of the GPU-hour ledger, in the words of summaries and reports.
struct LedgerAccount {
  std::string_view metric, label, meaning;
  std::string_view remedy;  // What to try against it. Empty if it is no waste.
};

// Less than these is noise, such as the milliseconds that binding a pod takes.
inline constexpr double kFewestGpuHours = 0.05;
inline constexpr double kLeastLedgerShare = 0.0005;

inline constexpr auto kLedgerAccounts = std::to_array<LedgerAccount>({
    {.metric = "gpu_hours_useful", .label = "useful", .meaning = "work that was kept"},
    {.metric = "gpu_hours_slowdown",
     .label = "slowdown",
     .meaning = "extra time for the network or a shared card",
     .remedy = "the topology placement, RDMA, or fewer jobs on each card"},
    {.metric = "gpu_hours_lost",
     .label = "lost",
     .meaning = "work thrown away when a job was interrupted",
     .remedy = "more frequent checkpoints, or less preemption"},
    {.metric = "gpu_hours_held",
     .label = "held",
     .meaning = "booked by pods that were not working",
     .remedy = "the gang policy, which starts jobs whole, or quicker restarts"},
    {.metric = "gpu_hours_down",
     .label = "down",
     .meaning = "failed or drained",
     .remedy = "quicker repairs, or shorter maintenance"},
    {.metric = "gpu_hours_policy",
     .label = "policy",
     .meaning = "idle, though a waiting job would have fitted",
     .remedy = "a policy that lets jobs pass, such as backfill, looser quotas, or a faster control plane"},
    {.metric = "gpu_hours_stranded",
     .label = "stranded",
     .meaning = "idle: waiting jobs lacked something besides GPUs",
     .remedy = "less cpu or memory for each GPU that pods ask for, or looser selectors and taints"},
    {.metric = "gpu_hours_fragmented",
     .label = "fragmented",
     .meaning = "idle: too few or too scattered for waiting jobs",
     .remedy =
         "a placement that packs, such as binpack, if the free GPUs are scattered, or more nodes if they are too few"},
    {.metric = "gpu_hours_no_demand", .label = "no demand", .meaning = "idle, and no job wanted them"},
});

}  // namespace fakefleet
