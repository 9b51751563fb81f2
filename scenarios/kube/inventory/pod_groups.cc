#include "scenarios/kube/inventory/pod_groups.h"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <string_view>

#include "models/core/ascii.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr auto kGroupAnnotations =
    std::to_array<std::string_view>({"scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name"});
// Before coscheduling had an object, pods carried their group's size themselves.
constexpr std::string_view kSizeLabel = "pod-group.scheduling.sigs.k8s.io/min-available";

std::optional<Field> FindGroupName(const Field& metadata) {
  if (const Field labels = metadata["labels"]) {
    for (const std::string_view key : kGroupLabels) {
      if (IsStated(labels[key])) return labels[key];
    }
  }
  if (const Field annotations = metadata["annotations"]) {
    for (const std::string_view key : kGroupAnnotations) {
      if (IsStated(annotations[key])) return annotations[key];
    }
  }
  return std::nullopt;
}

std::optional<std::uint32_t> ReadSizeLabel(const Field& label) {
  const std::string_view text = TextOrEmpty(label);
  if (text.empty()) return std::nullopt;
  const std::optional<std::uint32_t> size = ascii::ParseInteger<std::uint32_t>(text);
  if (size > 0U) return size;
  label.Error(Quote(text) + " is not a number of pods", "write it as in \"4\"");
  return std::nullopt;
}

GangSpec ReadGang(const Field& spec) {
  return {.min_members = std::max(1U, ReadReplicas(spec["minMember"]).value_or(1)),
          .min_resources = ReadResources(spec["minResources"])};
}

}  // namespace

std::string PodGroups::ReadCoscheduling(const Field& object) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"minMember", "minResources", "scheduleTimeoutSeconds"});
  Group group{.gang = ReadGang(spec)};
  const auto timeout = ReadSeconds(spec["scheduleTimeoutSeconds"]);
  if (timeout > Duration{}) group.gang.permit_timeout = timeout;
  return Add(object, std::move(group));
}

std::string PodGroups::ReadVolcano(const Field& object) {
  const Field spec = object["spec"];
  spec.DoubtKeysBut({"minMember", "minResources", "minTaskMember", "queue", "priorityClassName", "networkTopology",
                     "subGroupPolicy"});
  AssumeIfStated(spec["minTaskMember"], RunsVolcano, "PodGroup", "only minMember counts");
  AssumeIfStated(spec["subGroupPolicy"], RunsVolcano, "PodGroup", "only minMember counts");
  WarnIfStated(spec["priorityClassName"], "PodGroup", "the pods' own priority counts");
  WarnIfStated(spec["networkTopology"], "PodGroup", "the policy alone decides how close its pods are");
  return Add(object, {.gang = ReadGang(spec), .queue = std::string(TextOrEmpty(spec["queue"]))});
}

std::string PodGroups::Add(const Field& object, Group group) {
  group.gang.group = ReadCheckedName(object);
  const std::pair key(ReadNamespace(object["metadata"]), group.gang.group);
  groups_.insert_or_assign(key, std::move(group));
  return fmt::format("{}/{}", key.first, key.second);
}

void PodGroups::Join(std::span<const Field> pods, const std::shared_ptr<JobTemplate>& job) {
  std::string_view joined;
  for (const Field& pod : pods) {
    const std::optional<Field> field = FindGroupName(pod["metadata"]);
    if (!field) continue;
    const std::string_view name = TextOrEmpty(*field);
    if (!joined.empty()) {
      if (name != joined) {
        Assume(*field, RunsGangs, "a job with pods in several PodGroups is not modelled: all join the first",
               "name one group in all its templates");
      }
      continue;
    }
    joined = name;
    if (const auto size = ReadSizeLabel(pod["metadata"]["labels"][kSizeLabel])) {
      groups_.try_emplace({job->namespace_name, std::string(name)},
                          Group{.gang = {.group = std::string(name), .min_members = size}});
    }
    members_.push_back({.job = job,
                        .group = std::string(name),
                        .place = field->Locate(),
                        .is_dumped = field->origin() == Origin::kDump});
  }
}

void PodGroups::Resolve(Diagnostics& diagnostics) const {
  for (const Member& member : members_) {
    const auto found = groups_.find({member.job->namespace_name, member.group});
    if (found == groups_.end()) {
      const std::string problem = "the pod's PodGroup is not in the input, so it is scheduled as if it named none";
      // A training job is a gang without one.
      if (member.is_dumped || member.job->pods_work_together()) {
        diagnostics.Warn(member.place, problem + "; add it");
      } else {
        diagnostics.Assume(member.place, RunsGangs, problem, "add it");
      }
      continue;
    }
    member.job->gang = found->second.gang;
    if (member.job->queue.empty()) member.job->queue = found->second.queue;
  }
}

}  // namespace fakefleet
