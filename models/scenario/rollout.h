#pragma once

#include <cstdint>
#include <string>

namespace fakefleet {

// How a Deployment replaces its pods, and how far a dump shows it to be with that. No run carries a rollout on.
struct Rollout {
  std::int64_t replicas = 1;
  std::int64_t max_unavailable = 0;  // In pods.
  bool recreates = false, is_paused = false;

  // These are known only from its ReplicaSets.
  std::string newest_hash;       // The pod-template-hash of the latest revision.
  bool lacks_surge = false;      // They want more pods than `replicas`, and have not got them.
  bool awaits_old_pods = false;  // It recreates, and has scaled them all to 0.
};

}  // namespace fakefleet
