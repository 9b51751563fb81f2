#include "scenarios/kube/tool_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "models/core/ascii.h"
#include "scenarios/document/field.h"
#include "scenarios/document/paths.h"
#include "scenarios/document/stray_text.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr auto kListings = std::to_array<std::string_view>({"resources", "bases"});
constexpr auto kTransformations = std::to_array<std::string_view>(
    {"patches", "patchesStrategicMerge", "patchesJson6902", "replicas", "replacements", "transformers", "generators",
     "components", "helmCharts", "helmChartInflationGenerator", "namespace", "namePrefix", "nameSuffix", "labels",
     "commonLabels", "commonAnnotations"});
constexpr auto kHarmlessSettings =
    std::to_array<std::string_view>({"apiVersion", "kind", "metadata", "openapi", "images", "imageTags", "vars",
                                     "sortOptions", "crds", "secretGenerator", "generatorOptions", "helmGlobals",
                                     "configurations", "validators", "inventory", "buildMetadata"});

// Returns whether the manifests can be read as they stand.
bool CheckSetting(const Field& entry) {
  const auto is_in = [&entry](const auto& keys) { return std::ranges::find(keys, entry.Key()) != keys.end(); };
  if (!entry || (entry.IsList() && entry.Items().empty()) || is_in(kListings) || is_in(kHarmlessSettings)) return true;
  if (entry.Key() == "configMapGenerator") {
    entry.Warn(fmt::format("its ConfigMaps are not generated; if one configures devices or a scheduler, {}",
                           kBuildKustomization));
    return true;
  }
  if (is_in(kTransformations)) {
    entry.Error("a kustomization is not applied, and this changes its manifests", std::string(kBuildKustomization));
  } else {
    entry.Error("a kustomization has no such field", Suggest(entry.Key(), kListings));
  }
  return false;
}

bool IsRemote(std::string_view path) {
  return path.find("://") != std::string_view::npos || path.starts_with("git@") || path.starts_with("github.com/");
}

}  // namespace

bool IsKustomization(const Field& object) {
  // Flux has a Kustomization too, which is an ordinary object.
  if (object["apiVersion"]) return QuietText(object["apiVersion"]).starts_with("kustomize.config.k8s.io/");
  if (object["kind"]) return QuietText(object["kind"]) == "Kustomization";
  return ascii::Lowercase(FileStem(object.Locate().file)) == "kustomization";
}

std::vector<KustomizationEntry> ReadKustomization(const Field& object) {
  if (!std::ranges::all_of(object.Entries(), CheckSetting)) return {};
  std::vector<KustomizationEntry> entries;
  for (const std::string_view key : kListings) {
    for (const Field& item : object[key].Items()) {
      const std::string_view path = item.Text().value_or("");
      if (IsRemote(path)) {
        item.Error("nothing is fetched from other hosts", std::string(kBuildKustomization));
      } else if (!path.empty()) {
        entries.push_back({.path = std::string(path), .place = item.Locate()});
      }
    }
  }
  return entries;
}

bool ReportToolFile(const Field& object) {
  const std::string stem = object["kind"] ? "" : FileStem(object.Locate().file);
  if (IsKustomization(object)) {
    // One that is met here came through a pipe or under another name, and so has not been followed.
    if (ReadKustomization(object).empty()) return true;
    object.Guess("this kustomization is not followed, so all other input counts, listed or not",
                 "name its folder as the input");
  } else if (!object["kind"] && object["Name"]) {  // Now and then it happens to be valid YAML.
    object.Error("this is " + std::string(kDescription.what), std::string(kDescription.fix));
  } else if (stem == "Chart" || stem.starts_with("values") || stem.ends_with("values")) {
    object.Error("this has no kind, and seems to be a Helm chart's description or values", std::string(kRenderChart));
  } else {
    return false;
  }
  return true;
}

}  // namespace fakefleet
