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
constexpr std::array kAnnotations{kSubmitAt, kDuration};

void WarnOfUnknownAnnotation(const Field& entry) {
  entry.Warn(fmt::format("the annotation {} is unknown and has no effect; {}", entry.Key(),
                         Suggest(entry.Key(), kAnnotations)));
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

Annotations ReadAnnotations(const Field& metadata) {
  Annotations annotations;
  for (const Field& entry : metadata["annotations"].Entries()) {
    const std::string_view key = entry.Key();
    if (key == kSubmitAt) {
      annotations.submit_at = entry.Time();
    } else if (key == kDuration) {
      annotations.duration = entry.Time();
    } else if (key.starts_with("fakefleet/")) {
      WarnOfUnknownAnnotation(entry);
    } else if (entry && !entry.IsText()) {
      entry.Doubt("an annotation's value must be a string", "put it in quotes");
    }
  }
  return annotations;
}

}  // namespace fakefleet
