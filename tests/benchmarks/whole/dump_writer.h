#pragma once

#include <cstdint>
#include <string>

namespace fakefleet {

enum class DumpFormat : std::uint8_t { kJson, kYaml };

// Writes what `kubectl get nodes,pods -A` prints for a cluster with 30 pods a node. Two of them are a DaemonSet's, and
// the others come in ReplicaSets of 40. Twenty more pods fit nowhere and are Pending.
void WriteDump(const std::string& path, DumpFormat format, int nodes);

}  // namespace fakefleet
