#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/document/field.h"

// kustomize's file. Its list of resources is followed; whatever would change them is refused.
namespace fakefleet {

// An entry of `resources` or `bases`: a file or a folder, as written.
struct KustomizationEntry {
  std::string path;
  Location place;
};

// Whether the object is a kustomization, by what it states or else by the name of its file.
bool IsKustomization(const Field& object);

// What it lists. Nothing, after an error, if the manifests as they stand are not what a cluster would be given.
std::vector<KustomizationEntry> ReadKustomization(const Field& object);

inline constexpr std::string_view kBuildKustomization = "build it, as in kubectl kustomize FOLDER | fakefleet run -";

inline constexpr std::string_view kRenderChart = "render the chart, as in helm template CHART | fakefleet run -";

// If the object is what Helm or kustomize makes manifests from, or what kubectl describe makes of one,
// reports that and returns true.
bool ReportToolFile(const Field& object);

}  // namespace fakefleet
