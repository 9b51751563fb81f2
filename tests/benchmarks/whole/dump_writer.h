#pragma once

#include <cstdint>
#include <string>

namespace fakefleet {

// kCompactJson has no white space and little beyond what bears on placement, so the file is small for what it holds.
enum class DumpFormat : std::uint8_t { kJson, kCompactJson, kYaml };

enum class Backlog : std::uint8_t {
  kFew,   // Twenty like pods, which ask for too much cpu.
  kMany,  // 2,000 unlike pods, which ask for more GPUs than the one that each node then has free.
};

// Writes what `kubectl get nodes,pods -A` prints for a cluster with 30 pods a node. Two of them are a DaemonSet's, and
// the others come in ReplicaSets of 40. The backlog fits nowhere and is Pending.
void WriteDump(const std::string& path, DumpFormat format, int nodes, Backlog backlog = Backlog::kFew);

}  // namespace fakefleet
