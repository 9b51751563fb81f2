#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"
#include "scenarios/kube/profiles.h"
#include "scenarios/kube/skipped_kinds.h"

namespace fakefleet {

// What an entry of a Scenario's `workloads` states in place of its manifest.
struct TemplateOverrides {
  std::string name, queue;
  std::optional<std::string> namespace_name;
  std::string replayed_kind;  // If set, the manifest is a dumped object of this kind, and its pods leave their nodes.
  std::optional<Field> priority;  // A number or the name of a PriorityClass.
  std::string resource;           // Of jobs without a manifest. Empty for the default.
};

// Collects the Kubernetes objects of an input. They may refer to each other in any order, so what one object means for
// another is settled in Finish. Keeps no reference to a document.
class KubeObjects {
 public:
  explicit KubeObjects(bool keep_manifests) : inventory_{.keep_manifests = keep_manifests} {}

  // Any object but a List. `implied_kind` is for the items of a PodList and the like, which state none.
  void Read(const Field& source, std::string_view implied_kind = {});

  // A Scenario's `mpiOperator`, stated or not. Call once: the MPIJobs that came earlier are read only now.
  void ConfigureMpiOperator(const Field& flags);

  // The manifest of a Scenario's workload, which needs no name. Its pods are complete only after Finish.
  std::optional<Workload> ReadTemplate(const Field& source, const TemplateOverrides& overrides);

  // Has Finish complete a pod that no manifest describes, as it does the others.
  void AddPod(PodDraft draft, const TemplateOverrides& overrides);

  // A Node that no manifest describes.
  void AddNode(NodeGroup group, const Location& place, Diagnostics& diagnostics);

  // Those that workloads may name. Add the Scenario's before ReadTemplate and Finish.
  [[nodiscard]] Profiles& profiles() { return profiles_; }

  // The Node objects so far. Valid until the next Read or Finish.
  [[nodiscard]] std::vector<const NodeGroup*> nodes() const;

  // How many workloads have been read.
  [[nodiscard]] std::size_t workload_count() const { return inventory_.workload_count(); }

  // How many of the first `count` of those Finish has kept: some controllers are no jobs of their own.
  [[nodiscard]] std::size_t KeptOfFirst(std::size_t count) const;

  // Call it after Finish, once the scenario has all its workloads and events.
  void CheckWhole(const Scenario& scenario, Diagnostics& diagnostics) const;

  // Call once, last, with the pools already in `scenario`. Appends the Nodes, sets the workloads, the scheduler and the
  // namespaces' labels, and reports names that are taken twice or refer to nothing.
  void Finish(Scenario& scenario, Diagnostics& diagnostics);

 private:
  Inventory inventory_;
  Profiles profiles_;
  SkippedKinds skipped_kinds_;
  std::vector<std::size_t> idle_positions_;  // Of the workloads that Finish has left out.
};

}  // namespace fakefleet
