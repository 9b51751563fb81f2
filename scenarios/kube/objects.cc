#include "scenarios/kube/objects.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "scenarios/document/stray_text.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/inventory/schedulers.h"
#include "scenarios/kube/kinds.h"
#include "scenarios/kube/listing.h"
#include "scenarios/kube/rate_limits.h"
#include "scenarios/kube/tool_files.h"
#include "scenarios/kube/volcano/volcano.h"
#include "scenarios/kube/workloads/mpijob.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::string_view kMpiJobKind = "MPIJob";

void CheckVersion(const Field& object, const Kind& kind, bool implied) {
  const Field field = object["apiVersion"];
  if (!field) {
    if (!implied) field.Doubt("is missing", fmt::format("add apiVersion: {}", kind.api_version));
    return;
  }
  const std::string_view version = TextOrEmpty(field);
  if (version == kind.api_version) return;
  field.Warn(fmt::format("Kubernetes 1.34 has no {} of {}, so it is read as {}", kind.name, version, kind.api_version));
}

// Such an object would be skipped as being of an unknown kind.
bool RefuseStrayKind(const Field& object) {
  for (const Field& field : {object["kind"], object["apiVersion"]}) {
    const std::optional<StrayText> stray = FindStrayText(TextOrEmpty(field));
    if (!stray) continue;
    field.Error(Quote(TextOrEmpty(field)) + " is unknown", stray->AdviceOn("it"));
    return true;
  }
  return false;
}

// An API server appends five random characters. These count up instead, so that runs repeat.
std::string GenerateName(std::string_view prefix, std::uint64_t serial) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  constexpr std::size_t kSuffixLength = 5;
  constexpr std::size_t kLongestPrefix = 58;
  std::string name(prefix.substr(0, kLongestPrefix));
  const std::size_t suffix_start = name.size();
  for (std::size_t i = 0; i < kSuffixLength; ++i, serial /= kAlphabet.size()) {
    name.insert(suffix_start, 1, kAlphabet[serial % kAlphabet.size()]);
  }
  return name;
}

std::string ReadWorkloadName(const Field& object, Inventory& inventory) {
  const Field metadata = object["metadata"];
  if (IsStated(metadata["name"]) || !IsStated(metadata["generateName"])) return ReadName(object);
  std::string name = GenerateName(TextOrEmpty(metadata["generateName"]), inventory.generated_names++);
  CheckForm(metadata["generateName"], name, NameForm::kDnsSubdomain);
  return name;
}

// A dump lists the pods of one controller together, so they can hold one ownership and one file name between them.
void ShareWith(const ManifestWorkload& previous, ManifestWorkload& read) {
  const auto& file = previous.workload.source.file;
  if (file && *file == *read.workload.source.file) read.workload.source.file = file;
  if (read.ownership && previous.ownership && *read.ownership == *previous.ownership)
    read.ownership = previous.ownership;
}

void AddWorkload(const Field& object, const Kind& kind, Inventory& inventory) {
  std::string name = ReadWorkloadName(object, inventory);
  const WorkloadContext context{.name = name, .namespace_name = ReadNamespace(object["metadata"])};
  WorkloadBuilder builder{object, context, inventory};
  ManifestWorkload read = kind.read_workload(builder);
  if (kind.name == "Pod" || kind.name == "Deployment") ReadProgramFlags(object, name, inventory.limits);
  if (!name.empty() && read.workload.job) {
    ClaimName(object, read.workload.job->kind, fmt::format("{}/{}", context.namespace_name, name), inventory);
  }
  if (read.workload.job) read.ownership = ReadOwnership(object, kind, name);
  read.workload.source = object.Locate().Source();
  if (!inventory.workloads.empty()) ShareWith(inventory.workloads.back(), read);
  read.workload.name = std::move(name);
  if (kind.name == "Pod" && KeepAsLikePod(read, inventory)) return;
  inventory.workloads.push_back(std::move(read));
}

// Returns whether the ConfigMap is that of Volcano's scheduler.
bool AddVolcanoConf(const Field& config_map, Inventory& inventory) {
  const std::optional<Field> entry = FindVolcanoConf(config_map);
  if (!entry) return false;
  if (!inventory.volcano) inventory.volcano = std::make_shared<VolcanoConfig>();
  if (inventory.volcano->scheduler) entry->Warn("this replaces an earlier configuration of Volcano's scheduler");
  inventory.volcano->scheduler = ReadVolcanoConf(*entry);
  return true;
}

PriorityClaim ReadPriorityOverride(const Field& field) {
  if (field.IsNumber()) return {.value = ReadInt32(field), .trusted = true};
  return {.class_name = std::string(OptionalName(field, NameForm::kDnsSubdomain)),
          .place = std::make_shared<const Location>(field.Locate())};
}

void FindProfile(ManifestWorkload& read, const Profiles& profiles, Diagnostics& diagnostics) {
  if (read.profile) read.workload.profile = profiles.Find(read.profile->name, read.profile->place, diagnostics);
}

}  // namespace

void KubeObjects::Read(const Field& source, std::string_view implied_kind) {
  const Field object = WithOrigin(source);
  const bool has_kind = static_cast<bool>(object["kind"]);
  const bool implied = !has_kind && !implied_kind.empty();
  if (!has_kind && !implied && ReportToolFile(object)) return;
  const std::string_view name = implied ? implied_kind : RequiredText(object, "kind", "Pod");
  if (name.empty()) return;
  if (name == "ConfigMap" && (AddVolcanoConf(source, inventory_) || ReadKueueConfigMap(source, inventory_.limits)))
    return;
  const std::string_view version = TextOrEmpty(object["apiVersion"]);
  const Kind* const kind = FindKind(version, name);
  if (kind == nullptr) {
    if (!ReportToolFile(object) && !RefuseStrayKind(object)) skipped_kinds_.Skip(object, version, name);
    return;
  }
  CheckVersion(object, *kind, implied);
  if (name == "Pod" && object.origin() == Origin::kDump) skipped_kinds_.NoteDumpedPod();
  inventory_.policy_choice.NoteObject(object, kind->name, kind->api_version);
  if (kind->name == kMpiJobKind && !inventory_.mpi_operator) {
    inventory_.early_mpi_jobs.push_back(
        {.document = object.Copy(), .origin = object.origin(), .place = inventory_.workloads.size()});
    inventory_.workloads.emplace_back();
  } else if (kind->read_workload != nullptr) {
    AddWorkload(object, *kind, inventory_);
  } else {
    kind->read(object, kind->name, inventory_);
  }
}

void KubeObjects::ConfigureMpiOperator(const Field& flags) {
  inventory_.mpi_operator = ReadMpiOperator(flags);
  std::vector<ManifestWorkload>& workloads = inventory_.workloads;
  for (const auto& [document, origin, place] : std::exchange(inventory_.early_mpi_jobs, {})) {
    AddWorkload(Field(document, flags.diagnostics()).From(origin), *FindKind({}, kMpiJobKind), inventory_);
    workloads[place] = std::move(workloads.back());
    workloads.pop_back();
  }
}

std::optional<Workload> KubeObjects::ReadTemplate(const Field& source, const TemplateOverrides& overrides) {
  const bool is_replayed = !overrides.replayed_kind.empty();
  if (is_replayed) skipped_kinds_.NoteDumpedPod();
  const Field object = is_replayed ? source.From(Origin::kDump) : WithOrigin(source);
  const std::string_view name =
      is_replayed ? std::string_view(overrides.replayed_kind) : RequiredText(object, "kind", "Pod");
  if (name.empty()) return std::nullopt;
  const Kind* const kind = FindKind(TextOrEmpty(object["apiVersion"]), name);
  if (kind == nullptr || kind->read_workload == nullptr) {
    object["kind"].Error(fmt::format("a workload cannot be made of the kind {}", name),
                         "use a Pod, a Job, an MPIJob or another kind that makes pods");
    return std::nullopt;
  }
  CheckVersion(object, *kind, /*implied=*/true);
  inventory_.policy_choice.NoteObject(object, kind->name, kind->api_version);
  const Field metadata = object["metadata"];
  const WorkloadContext context{.name = overrides.name,
                                .namespace_name = overrides.namespace_name.value_or(ReadNamespace(metadata)),
                                .queue = overrides.queue,
                                .is_template = true};
  const std::size_t first_draft = inventory_.drafts.size();
  WorkloadBuilder builder{object, context, inventory_};
  ManifestWorkload read = kind->read_workload(builder);
  FindProfile(read, profiles_, object.diagnostics());
  Workload workload = std::move(read.workload);
  workload.name = OptionalName(metadata["name"], NameForm::kDnsSubdomain);
  for (PodDraft& draft : std::span(inventory_.drafts).subspan(first_draft)) draft.pod->is_admitted = false;
  if (is_replayed) {
    inventory_.admission.NoteReplay();
    for (PodDraft& draft : std::span(inventory_.drafts).subspan(first_draft)) {
      draft.pod->node_name.clear();
      draft.pod->scheduling_gates.clear();
    }
  }
  if (overrides.priority && *overrides.priority) {
    const PriorityClaim claim = ReadPriorityOverride(*overrides.priority);
    for (PodDraft& draft : std::span(inventory_.drafts).subspan(first_draft)) draft.priority = claim;
  }
  return workload;
}

void KubeObjects::AddPod(PodDraft draft, const TemplateOverrides& overrides) {
  if (overrides.priority && *overrides.priority) draft.priority = ReadPriorityOverride(*overrides.priority);
  inventory_.drafts.push_back(std::move(draft));
}

void KubeObjects::AddNode(NodeGroup group, const Location& place, Diagnostics& diagnostics) {
  if (const auto first = inventory_.names->Claim("Node", group.name, place)) {
    diagnostics.Error(place, fmt::format("a Node of this name is already at {}", first->Place()), "rename one of them");
  }
  inventory_.nodes.push_back({.group = std::move(group), .place = place});
}

std::vector<const NodeGroup*> KubeObjects::nodes() const {
  std::vector<const NodeGroup*> nodes;
  nodes.reserve(inventory_.nodes.size());
  for (const ManifestNode& node : inventory_.nodes) nodes.push_back(&node.group);
  return nodes;
}

std::size_t KubeObjects::KeptOfFirst(std::size_t count) const {
  return count - static_cast<std::size_t>(std::ranges::lower_bound(idle_positions_, count) - idle_positions_.begin());
}

void KubeObjects::CheckWhole(const Scenario& scenario, Diagnostics& diagnostics) const {
  ReportMissingClasses(inventory_.priority_classes.Missing(), scenario, diagnostics);
  ReportMissingClasses(inventory_.kueue.MissingClasses(), scenario, diagnostics);
  inventory_.admission.CheckObjectQuotas(scenario, diagnostics);
}

void KubeObjects::Finish(Scenario& scenario, Diagnostics& diagnostics) {
  if (inventory_.scheduler) scenario.scheduler = std::move(*inventory_.scheduler);
  scenario.limits = inventory_.limits;
  scenario.extenders = std::move(inventory_.extenders);
  scenario.volcano = inventory_.volcano;
  skipped_kinds_.Finish(diagnostics);
  for (const PodDraft& draft : inventory_.drafts) inventory_.priority_classes.Learn(draft.priority);
  for (PodDraft& draft : inventory_.drafts) {
    inventory_.admission.Mutate(draft, scenario);
    inventory_.runtime_classes.Admit(draft, diagnostics);
    inventory_.priority_classes.Admit(draft, diagnostics);
    inventory_.services.AddSiblings(draft.namespace_name, *draft.pod);
  }
  scenario.storage = inventory_.storage.Resolve(inventory_.drafts, diagnostics);
  scenario.kueue = inventory_.kueue.Resolve(diagnostics);
  inventory_.policy_choice.Choose(inventory_.drafts, scenario, diagnostics);
  CheckReferences(inventory_, scenario, diagnostics);
  for (ManifestNode& node : inventory_.nodes) scenario.node_groups.push_back(std::move(node.group));
  for (ManifestWorkload& read : inventory_.workloads) FindProfile(read, profiles_, diagnostics);
  inventory_.pod_groups.Resolve(diagnostics);
  inventory_.networks.Admit(inventory_.drafts, scenario.node_groups, diagnostics);
  // The next step needs the most memory.
  inventory_.drafts = std::vector<PodDraft>();
  inventory_.names.reset();
  WorkloadListing listing = ListWorkloads(inventory_);
  AdoptPods(listing.notes);
  for (std::size_t i = 0; i < listing.notes.size(); ++i) {
    if (listing.notes[i].is_idle) idle_positions_.push_back(i);
  }
  scenario.workloads = InSubmissionOrder(std::move(listing));
  scenario.dumped_unix_s = inventory_.clock.latest_unix_s();
  FindStuckPods(scenario);
  scenario.admission = inventory_.admission.Resolve(scenario.workloads, diagnostics);
  FindAbsentSchedulers(scenario, diagnostics);
  scenario.budgets = std::move(inventory_.budgets);
  scenario.runtime_classes = inventory_.runtime_classes.Manifests();
  scenario.namespace_labels = std::move(inventory_.namespace_labels);
}

}  // namespace fakefleet
