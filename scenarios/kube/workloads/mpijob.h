#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "scenarios/kube/workloads/builder.h"

// The parts of the MPIJob's reader.
namespace fakefleet {

enum class MpiVersion : std::uint8_t { kV1alpha1, kV1alpha2, kV1, kV2beta1 };

inline constexpr std::uint32_t kLauncherBackoffLimit = 6;

// A pod template with the operator's changes. It is read only after them, as an API server would see it, and errors
// still name the lines and paths of the manifest.
class EditedTemplate {
 public:
  explicit EditedTemplate(const Field& pod_template);

  // Each step is a key, kFirstItem, or kNewItem, which is added to the end of its list. Maps on the way are made; a
  // way that is otherwise broken is left to the reader.
  static constexpr std::string_view kFirstItem = "[0]", kNewItem = "[+]";
  void Set(std::initializer_list<std::string_view> steps, std::string_view yaml);

  // Valid until the next Set.
  [[nodiscard]] Field field() const { return Field(document_, *diagnostics_).From(origin_); }

 private:
  Document document_;
  Diagnostics* diagnostics_;
  Origin origin_;
};

// Each adds a role, with its name and the operator's labels. The workers come first.
void AddMpiWorkers(const EditedTemplate& pod, std::int64_t replicas, MpiVersion version, WorkloadBuilder& builder);
Role& AddMpiLauncher(const EditedTemplate& pod, MpiVersion version, WorkloadBuilder& builder);

// A Scenario's `mpiOperator`.
MpiOperator ReadMpiOperator(const Field& flags);

// The spec of v1alpha1, which has one template and works out its workers from a total.
void ReadMpiJobV1alpha1(const Field& spec, const MpiOperator& flags, WorkloadBuilder& builder);

// How many ranks the container has Open MPI fit into the slots of the operator's hostfile, which has so many `hosts`.
// Nothing if it may oversubscribe or use other hosts, or if its command is not certain. A command may hold secrets, so
// this reports nothing and keeps no text.
std::optional<std::int64_t> RanksHeldToSlots(const Field& container, std::int32_t hosts);

}  // namespace fakefleet
