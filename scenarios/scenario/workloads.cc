#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "fake_devices/vendor.h"
#include "models/core/ascii.h"
#include "models/scenario/limits.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/scenario/spec.h"
#include "scenarios/sized/gpu_mix.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/traces.h"

namespace fakefleet {
namespace {

TemplateOverrides ReadOverrides(const Field& entry, std::string name_of_entry) {
  TemplateOverrides overrides{.name = std::move(name_of_entry),
                              .queue = std::string(OptionalName(entry["queue"], NameForm::kDnsSubdomain))};
  if (const Field priority = entry["priority"]) overrides.priority = priority;
  if (const auto name = entry["namespace"].Scalar()) {
    if (!HasForm(*name, NameForm::kDnsLabel)) {
      entry["namespace"].Error(Quote(*name) + " cannot name a namespace",
                               "use up to 63 lower-case letters, digits and inner dashes");
    }
    overrides.namespace_name = *name;
  }
  overrides.resource = OptionalName(entry["resource"], NameForm::kQualified);
  return overrides;
}

bool AsksForDevices(const JobTemplate& job) {
  return std::ranges::any_of(job.roles, [](const Role& role) {
    return std::ranges::any_of(TotalRequests(*role.pod), [](const auto& request) {
      return IsExtendedResource(request.first) && request.second > Amount{};
    });
  });
}

// A load is GPU time asked for, which takes both GPUs and a length.
void CheckLoad(const Field& load, const Workload& workload) {
  const auto* fixed = std::get_if<FixedDuration>(&workload.duration);
  const auto* uniform = std::get_if<UniformDuration>(&workload.duration);
  if ((fixed != nullptr && (fixed->length == kForever || fixed->length == Duration{})) ||
      (uniform != nullptr && uniform->max == Duration{})) {
    load.Error("needs jobs that take some time and then end", "give the workload a duration, such as 1h");
  }
  if (!AsksForDevices(*workload.job)) {
    load.Error("is a share of the cluster's GPUs, and the template asks for none", "use poisson or every");
  }
}

std::optional<Estimate> ReadEstimate(const Field& field) {
  constexpr double kLargestFactor = 1000;
  if (!field) return std::nullopt;
  if (!field.IsMap()) return Estimate{.time = field.Time()};
  field.RefuseKeysBut({"factor"});
  return Estimate{.factor = field.Required("factor", "3").Number(1 / kLargestFactor, kLargestFactor).value_or(1)};
}

// The fields that win over the template's annotations.
void ReadProgress(const Field& entry, const Profiles& profiles, Workload& workload) {
  if (const auto name = entry["profile"].Scalar()) {
    workload.profile = profiles.Find(*name, entry["profile"].Locate(), entry.diagnostics());
  }
  if (const auto use = ReadGpuUse(entry["gpuUse"])) workload.gpu_use = use;
  workload.checkpoint = ReadCheckpoint(entry["checkpoint"]).value_or(workload.checkpoint);
  workload.restart_cost = entry["restartCost"].Time().value_or(Duration{});
  if (const auto estimate = ReadEstimate(entry["estimate"])) workload.estimate = estimate;
}

// It takes the place of the template's duration.
void ReadWork(const Field& entry, Workload& workload) {
  constexpr double kMostSamples = 1e18;
  const Field work = entry["work"];
  if (!work) return;
  if (!work.IsMap()) {
    work.Error("must say what is counted", "write it as in work: {samples: 1500000}");
    return;
  }
  work.RefuseKeysBut({"samples"});
  workload.duration = FixedWork{work.Required("samples", "1500000").Number(1, kMostSamples).value_or(1)};
  if (entry["duration"]) work.Error("cannot be combined with `duration`, which follows from it", "keep one of the two");
  if (!workload.profile && !entry["profile"]) {
    work.Error("needs a profile, which says how long a sample takes", "add one, such as profile: bert-large");
  }
  if (!workload.job->runs_to_completion()) {
    work.Error(fmt::format("needs jobs that end, and this {} runs until it is deleted", workload.job->kind),
               "use a Job, an MPIJob or a PyTorchJob, or give a duration");
  }
}

std::optional<Workload> ReadJobs(const Field& entry, const TemplateOverrides& overrides,
                                 const WorkloadSurroundings& surroundings) {
  if (!entry["gpus"]) {
    if (entry["resource"] && entry["template"]) {
      entry["resource"].Error("is for jobs that have no manifest", "name the resource in the template's limits");
    }
    const Field manifest = entry.Required("template", "job.yaml, or else gpus: 8");
    return manifest ? surroundings.read_template(manifest, overrides) : std::nullopt;
  }
  if (entry["template"]) entry["gpus"].Error("cannot be combined with `template`", "keep one of the two");
  std::vector<JobVariant> mix = ReadGpuMix(entry["gpus"], overrides, surroundings);
  if (mix.empty()) return std::nullopt;
  Workload workload{.job = mix.front().job};
  if (mix.size() > 1) workload.mix = std::move(mix);
  return workload;
}

// An entry whose jobs, with their times, come from a file.
std::optional<Workload> ReadRecorded(const Field& entry, EntryNames& names, const WorkloadSurroundings& surroundings) {
  entry.RefuseKeysBut({"name",      "trace",    "replay",    "columns", "where",  "load",       "saturate",
                       "namespace", "priority", "queue",     "profile", "gpuUse", "checkpoint", "restartCost",
                       "estimate",  "units",    "dateOrder", "decimal", "perGpu", "resource"});
  const Field file = entry[entry["replay"] ? "replay" : "trace"];
  const std::string name =
      entry["name"] ? names.Read(entry, "history") : NameAfterFile(std::string(file.Text().value_or("")), names);
  const TemplateOverrides overrides = ReadOverrides(entry, name);
  std::optional<Workload> workload = entry["replay"] ? surroundings.traces->ReplayEntry(entry, overrides, surroundings)
                                                     : surroundings.traces->TakeEntry(entry, overrides, surroundings);
  if (workload) ReadProgress(entry, surroundings.objects->profiles(), *workload);
  return workload;
}

std::optional<Workload> ReadWorkload(const Field& entry, EntryNames& names, const WorkloadSurroundings& surroundings) {
  if (entry["trace"] || entry["replay"]) return ReadRecorded(entry, names, surroundings);
  const std::size_t earlier_errors = entry.diagnostics().error_count();
  entry.RefuseKeysBut({"name", "template", "count", "namespace", "priority", "arrival", "duration", "work", "gpus",
                       "resource", "queue", "profile", "gpuUse", "checkpoint", "restartCost", "estimate", "trace",
                       "replay"});
  std::string name = names.Read(entry, "finetune");
  const std::optional<std::int64_t> count = entry["count"].Integer(0, kMostPods);
  const std::optional<Arrival> arrival = ReadArrival(entry["arrival"]);
  const std::optional<DurationModel> duration = ReadDurationModel(entry["duration"]);
  if (arrival && !entry["count"] && !surroundings.until) {
    entry["arrival"].Error("jobs would arrive for ever", "give the workload a count, or the Scenario an `until`");
  }
  std::optional<Workload> workload = ReadJobs(entry, ReadOverrides(entry, name), surroundings);
  if (workload) ReadProgress(entry, surroundings.objects->profiles(), *workload);
  if (workload) ReadWork(entry, *workload);
  if (!workload || entry.diagnostics().error_count() > earlier_errors) return std::nullopt;

  workload->manifest_name = std::exchange(workload->name, std::move(name));
  workload->copies = true;
  workload->count = count || !arrival ? std::optional<std::uint64_t>(count.value_or(1)) : std::nullopt;
  workload->arrival = arrival.value_or(AllAtOnce{});
  workload->duration = duration.value_or(workload->duration);
  if (std::holds_alternative<LoadArrival>(workload->arrival)) CheckLoad(entry["arrival"]["load"], *workload);
  return workload;
}

bool MakesCopy(const Workload& source, std::string_view number) {
  const auto index = ascii::ParseIndex(number);
  return index && (!source.count || *index < *source.count);
}

}  // namespace

std::vector<Workload> ReadWorkloads(const Field& workloads, const WorkloadSurroundings& surroundings) {
  std::vector<Workload> read;
  EntryNames names;
  surroundings.traces->ReadEntries(workloads);
  for (const Field& entry : workloads.Items()) {
    std::optional<Workload> workload = ReadWorkload(entry, names, surroundings);
    if (workload && workload->count != 0U) read.emplace_back(*std::move(workload)).source = entry.Locate().Source();
  }
  for (Workload& workload : surroundings.traces->TakeInputs(names, surroundings)) read.push_back(std::move(workload));
  return read;
}

void CheckGpuResources(const Field& workloads, const Scenario& scenario) {
  std::optional<GpuOffer> offer;
  for (const Field& entry : workloads.Items()) {
    const std::string_view resource = TextOrEmpty(entry["resource"]);
    if (resource.empty()) continue;
    if (!offer) {
      offer.emplace();
      for (const NodeGroup& group : scenario.node_groups) offer->Add(group);
      for (const NodeGroup& pool : PoolsAfterEvents(scenario)) offer->Add(pool);
    }
    if (offer->Has(resource)) continue;
    const std::vector<std::string_view> names = offer->Names();
    entry["resource"].Error(fmt::format("no node offers GPUs as {}", Quote(resource)),
                            names.empty()
                                ? "add nodes with such cards; `fakefleet devices` shows what each node offers, and why"
                                : fmt::format("use {}, or add nodes that offer it", fmt::join(names, " or ")));
  }
}

void CheckCopyNames(const Field& workloads, std::span<const Workload> all) {
  std::unordered_map<std::string_view, const Workload*> sources;
  for (const Workload& workload : all) {
    if (workload.copies && !workload.trace) sources.emplace(workload.name, &workload);
  }
  for (const Workload& single : all) {
    const std::string_view name = single.name;
    const std::size_t dash = name.rfind('-');
    if (single.copies || single.adoption || dash == std::string_view::npos) continue;
    const auto found = sources.find(name.substr(0, dash));
    if (found == sources.end()) continue;
    const Workload& source = *found->second;
    if (source.job->namespace_name != single.job->namespace_name || !MakesCopy(source, name.substr(dash + 1))) continue;
    for (const Field& entry : workloads.Items()) {
      if (entry["name"].Scalar() != source.name) continue;
      entry["name"].Error(fmt::format("its copy {} has the name of another {}", Quote(name), single.job->kind),
                          "rename one of them");
    }
    sources.erase(found);
  }
}

}  // namespace fakefleet
