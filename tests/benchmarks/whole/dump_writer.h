#pragma once

#include <cstdint>
#include <string>

namespace fakefleet {

// kCompactJson has no white space and little beyond what bears on placement, so the file is small for what it holds.
enum class DumpFormat : std::uint8_t { kJson, kCompactJson, kYaml };

// Writes what `kubectl get nodes,pods -A` prints for a cluster with 30 pods a node. Two of them are a DaemonSet's, and
// the others come in ReplicaSets of 40. Twenty more pods fit nowhere and are Pending.
void WriteDump(const std::string& path, DumpFormat format, int nodes);

}  // namespace fakefleet
