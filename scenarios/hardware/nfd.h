#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/hardware/nfd.h"
#include "scenarios/document/field.h"

namespace fakefleet {

// Lays a sources.pci over `config`. What it leaves out has NFD's own defaults.
NfdConfig ReadNfdPci(const Field& pci, NfdConfig config);

// Collects Node Feature Discovery's objects and its worker's file. Keeps no reference to a document.
class NfdConfiguration {
 public:
  // Whether it was a NodeFeatureDiscovery or a NodeFeatureRule.
  bool ReadObject(const Field& object, std::string_view kind);
  // Whether it was the worker's configuration. `key` is its name in a ConfigMap.
  bool ReadFile(const Field& file, std::string_view key);

  [[nodiscard]] NfdConfig Resolve() const;

 private:
  void ReadOperatorObject(const Field& spec);
  void ReadWorker(const Field& file);

  std::optional<NfdConfig> worker_;
  std::optional<DaemonReach> reach_;
  std::string master_whitelist_;
  std::map<std::string, std::vector<FeatureRule>> rules_;  // By the objects' names, which is the master's order.
};

// Whether a ConfigMap's key is one under which NFD's manifests or its operators keep the worker's file.
bool IsNfdWorkerKey(std::string_view key);

// The rules that a pool's cards and NICs decide. A warning names the others, and what they give besides labels.
std::vector<FeatureRule> ReadFeatureRules(const Field& list);

}  // namespace fakefleet
