#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "scenarios/document/field.h"
#include "scenarios/kube/inventory/inventory.h"

// What all versions of mpi-operator do to make pods of a template.
namespace fakefleet {

enum class MpiVersion : std::uint8_t { kV1alpha1, kV1alpha2, kV1, kV2beta1 };

inline constexpr std::uint32_t kLauncherBackoffLimit = 6;

// A pod template with the operator's changes. It is read only after them, as an API server would see it, and errors
// still name the lines and paths of the manifest.
class EditedTemplate {
 public:
  explicit EditedTemplate(const Field& pod_template);

  // Each step is a key, or kFirstItem. Maps on the way are made; a way that is otherwise broken is left to the reader.
  static constexpr std::string_view kFirstItem = "[0]";
  void Set(std::initializer_list<std::string_view> steps, std::string_view yaml);

  // Valid until the next Set.
  [[nodiscard]] Field field() const { return Field(document_, *diagnostics_).From(origin_); }

 private:
  Document document_;
  Diagnostics* diagnostics_;
  Origin origin_;
};

// Makes the roles of one MPIJob, with their names and the operator's labels.
class MpiRoles {
 public:
  MpiRoles(MpiVersion version, const WorkloadContext& context, Inventory& inventory)
      : version_(version), context_(&context), inventory_(&inventory) {}

  [[nodiscard]] Role Workers(const EditedTemplate& pod, std::int64_t replicas) const;
  [[nodiscard]] Role Launcher(const EditedTemplate& pod) const;

 private:
  [[nodiscard]] Role Read(const EditedTemplate& pod, std::string_view name) const;

  MpiVersion version_;
  const WorkloadContext* context_;
  Inventory* inventory_;
};

}  // namespace fakefleet
