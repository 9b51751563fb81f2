#include "scenarios/kube/api/metadata.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "models/core/nearest.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/number.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::string_view kSubmitAt = "fakefleet/submit-at";
constexpr std::string_view kDuration = "fakefleet/duration";
constexpr std::string_view kCuda = "fakefleet/cuda";
constexpr std::string_view kEstimate = "fakefleet/estimate";
constexpr std::string_view kProfile = "fakefleet/profile";
constexpr std::string_view kCheckpoint = "fakefleet/checkpoint";
constexpr std::string_view kGpuUse = "fakefleet/gpu-use";
constexpr std::array kAnnotations{kSubmitAt, kDuration, kCuda, kEstimate, kProfile, kCheckpoint, kGpuUse};

// Other programs' annotations are passed over.
void ReportUnknownAnnotation(const Field& entry) {
  constexpr std::size_t kMostSlips = 2;
  const std::string_view key = entry.Key();
  const auto is_meant = [key](std::string_view known) { return IsWithinSlips(key, known, kMostSlips); };
  const bool is_near_miss = entry.origin() != Origin::kDump && std::ranges::any_of(kAnnotations, is_meant);
  if (!is_near_miss && !key.starts_with("fakefleet/")) return;
  const std::string problem = fmt::format("the annotation {} is unknown and has no effect", key);
  const std::string fix = Suggest(key, kAnnotations);
  is_near_miss ? entry.Guess(problem, fix) : entry.Warn(problem + "; " + fix);
}

void GuessAtAnnotationsAmongLabels(const Field& labels) {
  for (const std::string_view key : kAnnotations) {
    if (labels[key]) labels[key].Guess(fmt::format("{} has no effect as a label", key), "move it to annotations");
  }
}

// One to three short numbers, parted by dots.
bool IsVersion(std::string_view text) {
  for (int part = 0; part < 3; ++part) {
    const std::string_view number = text.substr(0, text.find('.'));
    if (number.empty() || number.size() > 4 || number.find_first_not_of("0123456789") != std::string_view::npos) break;
    if (number.size() == text.size()) return true;
    text.remove_prefix(number.size() + 1);
  }
  return false;
}

// GAS writes the others itself, or heeds them only if told to.
void ReportGasAnnotation(const Field& entry) {
  const std::string problem = fmt::format("GPU Aware Scheduling's annotation {} is not modelled", entry.Key());
  const bool narrows_choice = entry.Key() == "gas-same-gpu" || entry.Key().starts_with("gas-allocate-");
  narrows_choice ? Assume(entry, RunsGpuAwareScheduling, problem, "remove it") : entry.Warn(problem);
}

}  // namespace

void CheckMetadataKeys(const Field& metadata) {
  metadata.DoubtKeysBut({"name", "namespace", "labels", "annotations", "uid", "resourceVersion", "creationTimestamp",
                         "generateName", "generation", "ownerReferences", "finalizers", "managedFields",
                         "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink"});
}

std::string ReadName(const Field& object) {
  const Field metadata = object.Required("metadata", "{name: example}");
  if (!metadata) return {};
  return std::string(RequiredName(metadata, "name", NameForm::kDnsSubdomain, "example"));
}

std::string ReadCheckedName(const Field& object) {
  object.DoubtKeysBut({"apiVersion", "kind", "metadata", "spec", "status"});
  CheckMetadataKeys(object["metadata"]);
  return ReadName(object);
}

std::string ReadNamespace(const Field& metadata) {
  const std::string_view name = OptionalName(metadata["namespace"], NameForm::kDnsLabel);
  return std::string(name.empty() ? "default" : name);
}

bool IsLive(const Field& metadata) {
  return IsStated(metadata["uid"]) || IsStated(metadata["resourceVersion"]) || IsStated(metadata["creationTimestamp"]);
}

Field WithOrigin(const Field& object) {
  const auto has = [](const Field& map, std::string_view key) { return map.IsMap() && IsStated(map[key]); };
  const Field metadata = object["metadata"];
  const bool is_dumped =
      has(object["status"], "phase") || has(object["status"], "conditions") ||
      (metadata.IsMap() && (IsLive(metadata) || has(metadata, "managedFields") || has(metadata, "ownerReferences") ||
                            has(metadata["annotations"], "kubectl.kubernetes.io/last-applied-configuration")));
  if (is_dumped) return object.From(Origin::kDump);
  return object.From(object.IsListed() ? Origin::kList : Origin::kWritten);
}

std::optional<Duration> ReadCheckpoint(const Field& field) {
  return field.IsText() && field.Text() == "continuous" ? Duration{} : field.Time();
}

std::optional<double> ReadGpuUse(const Field& field) {
  constexpr double kLeast = 0.01;
  const auto text = field.Scalar();
  if (!text) return std::nullopt;
  const std::optional<double> use = ParseNumber(*text, DecimalMark::kPoint);
  if (use && *use >= kLeast && *use <= 1) return use;
  field.Error(Quote(*text) + " is not a part of a card", "write a number from 0.01 to 1, such as 0.4 for 40%");
  return std::nullopt;
}

Annotations ReadAnnotations(const Field& metadata) {
  const bool is_written = metadata.origin() != Origin::kDump;
  if (is_written) GuessAtAnnotationsAmongLabels(metadata["labels"]);
  Annotations annotations;
  for (const Field& entry : metadata["annotations"].Entries()) {
    const std::string_view key = entry.Key();
    if (key.starts_with("gas-") && key != "gas-ts") ReportGasAnnotation(entry);
    if (key == kSubmitAt) {
      annotations.submit_at = entry.Time();
    } else if (key == kDuration) {
      annotations.duration = entry.Time();
    } else if (key == kEstimate) {
      annotations.estimate = entry.Time();
    } else if (key == kCheckpoint) {
      annotations.checkpoint = ReadCheckpoint(entry);
    } else if (key == kGpuUse) {
      annotations.gpu_use = ReadGpuUse(entry);
    } else if (key == kProfile) {
      annotations.profile = entry;
    } else if (key.starts_with("fakefleet/")) {
      if (key != kCuda) ReportUnknownAnnotation(entry);
    } else if (entry && !entry.IsText()) {
      entry.Doubt("an annotation's value must be a string", "put it in quotes");
    } else {
      ReportUnknownAnnotation(entry);
    }
  }
  return annotations;
}

std::string ReadCudaVersion(const Field& metadata) {
  const Field field = metadata["annotations"][kCuda];
  const auto version = field.Scalar();
  if (!version) return {};
  if (IsVersion(*version)) return std::string(*version);
  field.Error(Quote(*version) + " is not a CUDA version", "write it as in \"12.4\"");
  return {};
}

}  // namespace fakefleet
