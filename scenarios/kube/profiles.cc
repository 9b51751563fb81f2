#include "scenarios/kube/profiles.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/hardware/gpu_catalogue.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr double kShortestStep = 1e-6, kLongestStep = 1e6;
constexpr double kSlowestRate = 1e-3, kFastestRate = 1e6;

void CheckProduct(const Field& field) {
  if (FindGpuModel(field.Key()) != nullptr) return;
  std::vector<std::string_view> products;
  for (const GpuModel& model : GpuModels()) products.push_back(model.product);
  field.Error(fmt::format("{} is not in the GPU catalogue", Quote(field.Key())), Suggest(field.Key(), products));
}

// A number, or a number for each GPU model.
std::vector<JobProfile::Timing> ReadTimings(const Field& field) {
  const auto seconds = [](const Field& value) { return value.Number(kShortestStep, kLongestStep).value_or(1); };
  if (!field.IsMap()) return {{.seconds = seconds(field)}};
  std::vector<JobProfile::Timing> timings;
  for (const Field& entry : field.Entries()) {
    CheckProduct(entry);
    if (!entry) entry.Error("has no step time", "give it in seconds, such as 0.4");
    timings.push_back({std::string(entry.Key()), seconds(entry)});
  }
  if (timings.empty()) field.Error("names no GPU", "write a number, or one such as {Tesla-T4: 0.9}");
  return timings;
}

JobProfile ReadProfile(const Field& field) {
  field.RefuseKeysBut({"stepSeconds", "batchPerGpu", "gradientBytes", "sharded", "precision", "gpuUse", "nodeGBps",
                       "networkGBps", "hopSeconds", "contention", "straggling", "overlap", "twoNodeFactor"});
  const JobProfile usual;
  return {.name = std::string(field.Key()),
          .batch = field["batchPerGpu"].Number(1e-6, 1e12).value_or(usual.batch),
          .timings = ReadTimings(field.Required("stepSeconds", "0.4")),
          .gradient_bytes = field["gradientBytes"].Number(0, 1e15).value_or(0),
          .sharded = field["sharded"].Boolean().value_or(false),
          .gpu_use = ReadGpuUse(field["gpuUse"]),
          .terms = {.contention = field["contention"].Number(0, 1.5).value_or(usual.terms.contention),
                    .straggling = field["straggling"].Number(0, 0.5).value_or(usual.terms.straggling),
                    .overlap = field["overlap"].Number(1, 6).value_or(usual.terms.overlap),
                    .two_nodes = field["twoNodeFactor"].Number(0.1, 10).value_or(usual.terms.two_nodes)},
          .node_gb_per_s = field["nodeGBps"].Number(kSlowestRate, kFastestRate),
          .network_gb_per_s = field["networkGBps"].Number(kSlowestRate, kFastestRate),
          .hop_seconds = field["hopSeconds"].Number(0, 10),
          .fp32 = field["precision"].Choice({"mixed", "fp32"}) == 1U};
}

}  // namespace

Profiles::Profiles() {
  for (JobProfile& profile : BuiltInProfiles()) profiles_.push_back(std::make_shared<JobProfile>(std::move(profile)));
}

void Profiles::Read(const Field& profiles) {
  for (const Field& entry : profiles.Entries()) {
    std::erase_if(profiles_, [&entry](const auto& profile) { return profile->name == entry.Key(); });
    profiles_.push_back(std::make_shared<JobProfile>(ReadProfile(entry)));
  }
}

std::shared_ptr<const JobProfile> Profiles::Find(std::string_view name, const Location& where,
                                                 Diagnostics& diagnostics) const {
  const auto found = std::ranges::find(profiles_, name, &JobProfile::name);
  if (found != profiles_.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(profiles_.size());
  for (const auto& profile : profiles_) names.push_back(profile->name);
  diagnostics.Error(where, fmt::format("there is no profile {}", Quote(name)), Suggest(name, names));
  return nullptr;
}

}  // namespace fakefleet
