#include "scenarios/kube/tool_files.h"

#include <algorithm>
#include <array>
#include <string>

#include "scenarios/document/quiet_text.h"
#include "scenarios/files.h"

namespace fakefleet {
namespace {

// With any of these, the files as they stand are not what a cluster would be given.
constexpr auto kTransformations =
    std::to_array<std::string_view>({"patches", "patchesStrategicMerge", "patchesJson6902", "replicas", "replacements",
                                     "transformers", "generators", "components", "bases", "helmCharts", "namespace",
                                     "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"});

void ReportKustomization(const Field& object) {
  const std::string fix = "build it, as in kubectl kustomize FOLDER | fakefleet run -";
  for (const std::string_view key : kTransformations) {
    if (object[key]) return object[key].Error("a kustomization is not applied, and this changes its manifests", fix);
  }
  for (const Field& resource : object["resources"].Items()) {
    const std::string_view path = QuietText(resource);
    if (path.starts_with("..") || path.find("://") != std::string_view::npos) {
      return resource.Error("a kustomization is not applied, and this lies outside its folder", fix);
    }
  }
  object.Warn("a kustomization is not applied, so its files count only if they are in the input; to be sure, " + fix);
}

}  // namespace

bool ReportToolFile(const Field& object) {
  const std::string stem = object["kind"] ? "" : FileStem(object.Locate().file);
  if (stem == "kustomization" || QuietText(object["apiVersion"]).starts_with("kustomize.config.k8s.io/")) {
    ReportKustomization(object);
  } else if (stem == "Chart" || stem.starts_with("values") || stem.ends_with("values")) {
    object.Error("this has no kind, and seems to be a Helm chart's description or values", std::string(kRenderChart));
  } else {
    return false;
  }
  return true;
}

}  // namespace fakefleet
