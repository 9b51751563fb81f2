#include "scenarios/kube/metadata.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "scenarios/kube/fields.h"
#include "scenarios/kube/names.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::string_view kSubmitAt = "fakefleet/submit-at";
constexpr std::string_view kDuration = "fakefleet/duration";
constexpr std::string_view kCuda = "fakefleet/cuda";
constexpr std::string_view kEstimate = "fakefleet/estimate";
constexpr std::string_view kProfile = "fakefleet/profile";
constexpr std::string_view kCheckpoint = "fakefleet/checkpoint";
constexpr std::array kAnnotations{kSubmitAt, kDuration, kCuda, kEstimate, kProfile, kCheckpoint};

void WarnOfUnknownAnnotation(const Field& entry) {
  entry.Warn(fmt::format("the annotation {} is unknown and has no effect; {}", entry.Key(),
                         Suggest(entry.Key(), kAnnotations)));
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

std::string ReadNamespace(const Field& metadata) {
  const std::string_view name = OptionalName(metadata["namespace"], NameForm::kDnsLabel);
  return std::string(name.empty() ? "default" : name);
}

bool IsLive(const Field& metadata) {
  return IsStated(metadata["uid"]) || IsStated(metadata["resourceVersion"]) || IsStated(metadata["creationTimestamp"]);
}

std::optional<Duration> ReadCheckpoint(const Field& field) {
  return field.IsText() && field.Text() == "continuous" ? Duration{} : field.Time();
}

Annotations ReadAnnotations(const Field& metadata) {
  Annotations annotations;
  for (const Field& entry : metadata["annotations"].Entries()) {
    const std::string_view key = entry.Key();
    if (key.starts_with("gas-") && key != "gas-ts")
      entry.Warn(fmt::format("GPU Aware Scheduling's annotation {} is not modelled", key));
    if (key == kSubmitAt) {
      annotations.submit_at = entry.Time();
    } else if (key == kDuration) {
      annotations.duration = entry.Time();
    } else if (key == kEstimate) {
      annotations.estimate = entry.Time();
    } else if (key == kCheckpoint) {
      annotations.checkpoint = ReadCheckpoint(entry);
    } else if (key == kProfile) {
      annotations.profile = entry;
    } else if (key.starts_with("fakefleet/") && key != kCuda) {
      WarnOfUnknownAnnotation(entry);
    } else if (entry && !entry.IsText()) {
      entry.Doubt("an annotation's value must be a string", "put it in quotes");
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
