#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fake_devices/intel/offer.h"
#include "models/core/ascii.h"
#include "models/hardware/gpu_vendors.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/pods/pod_template.h"
#include "scenarios/sized/gpu_jobs.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/cards.h"
#include "scenarios/traces/trace_table.h"

namespace fakefleet {
namespace {

std::int64_t DivideUp(std::int64_t total, std::int64_t parts) { return (total + parts - 1) / parts; }

// In their written order, repeats too: the FGD experiment tells kinds of pod apart by the literal list.
std::vector<std::string> ReadModels(const TraceTable::Kind& kind, Diagnostics& diagnostics) {
  std::vector<std::string> models;
  for (std::string_view rest = kind.asks.models; !rest.empty();) {
    const std::string_view model = ascii::TakeUntil(rest, '|');
    if (!HasForm(model, NameForm::kLabelValue)) {
      diagnostics.Error(kind.place, Quote(model) + " cannot name a GPU model",
                        fmt::format("write values of a product label, such as {}, joined by |", kGpuModelLabel));
    }
    models.emplace_back(model);
  }
  return models;
}

PriorityClaim ReadPriority(const TraceTable::Kind& kind, Diagnostics& diagnostics) {
  const std::string_view text = kind.asks.priority;
  if (text.empty()) return {};
  if (const auto value = ascii::ParseInteger<std::int32_t>(text)) return {.value = value, .trusted = true};
  if (text.find_first_not_of("0123456789.") != std::string_view::npos && HasForm(text, NameForm::kDnsSubdomain)) {
    return {.class_name = std::string(text), .place = std::make_shared<const Location>(kind.place)};
  }
  diagnostics.Error(kind.place, Quote(text) + " is not a priority",
                    "write a whole number of 32 bits, or the name of a PriorityClass");
  return {};
}

void AddRequests(PodTemplate& pod, const RowPart& asks, std::int64_t pods, const CardChoice& cards,
                 const GpuOffer& offer) {
  Resources& requests = pod.containers.front().requests;
  if (asks.cpu_milli) requests.emplace(fakefleet::kCpu, Amount{DivideUp(*asks.cpu_milli, pods)});
  if (asks.memory_bytes) requests.emplace(fakefleet::kMemory, Amount{DivideUp(*asks.memory_bytes, pods)});
  if (asks.gpu_milli > 0 && offer.SharesByMillicores(cards.resource)) {
    requests.emplace(kIntelMillicores, Amount{asks.gpu_milli});
  } else {
    pod.gpu_milli = asks.gpu_milli;
  }
  pod.containers.front().limits = requests;
  pod.containers.front().limits.erase(cards.resource);
  if (!cards.products.empty()) {
    pod.node_affinity.required = {{.expressions = {{.key = ProductLabelOf(cards.resource), .values = cards.products}}}};
  }
}

GpuJob JobOfPart(RowPart asks, const CardChoice& cards, const GpuOffer& offer, bool keep_manifests) {
  if (cards.part_of_card) asks.AskForCards(static_cast<double>(asks.gpus) * *cards.part_of_card);
  const std::int64_t pods =
      asks.pods > 0 ? asks.pods : std::max(asks.nodes, cards.per_node > 0 ? DivideUp(asks.gpus, cards.per_node) : 1);
  GpuJob split = SplitEvenly(cards, asks.gpus, pods);
  for (const std::shared_ptr<PodTemplate>& pod : split.pods) {
    AddRequests(*pod, asks, pods, cards, offer);
    if (keep_manifests) pod->manifest = ManifestOfSized(*pod);
  }
  return split;
}

// One gang, in which the pods of part N are named JOB-N-0, JOB-N-1, ..., or JOB-N if it has one.
GpuJob JoinParts(std::vector<GpuJob> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  GpuJob joined{.job = {.kind = "PodGroup", .has_controller = true}};
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (Role& role : parts[part].job.roles) {
      role.suffix.insert(0, fmt::format("-{}", part));
      joined.job.roles.push_back(std::move(role));
    }
    joined.pods.insert(joined.pods.end(), parts[part].pods.begin(), parts[part].pods.end());
  }
  return joined;
}

std::shared_ptr<const JobTemplate> JobOfRows(const TraceTable::Kind& kind, ClusterCards& cluster,
                                             const TemplateOverrides& overrides,
                                             const WorkloadSurroundings& surroundings) {
  const RowKind& asks = kind.asks;
  const std::vector<std::string> models = ReadModels(kind, *surroundings.diagnostics);
  std::vector<GpuJob> parts;
  for (const RowPart& part : asks.parts) {
    const CardChoice cards = part.gpus == 0                             ? CardChoice{}
                             : part.gpu_type.empty() || !models.empty() ? cluster.OfModels(models, kind.place)
                                                                        : cluster.OfType(part.gpu_type, kind.place);
    parts.push_back(JobOfPart(part, cards, cluster.offer(), surroundings.keep_manifests));
  }
  GpuJob split = JoinParts(std::move(parts));
  if (!asks.namespace_name.empty()) split.job.namespace_name = asks.namespace_name;
  split.job.namespace_name = overrides.namespace_name.value_or(split.job.namespace_name);
  split.job.queue = overrides.queue.empty() ? asks.queue : overrides.queue;

  const PriorityClaim priority = ReadPriority(kind, *surroundings.diagnostics);
  for (std::shared_ptr<PodTemplate>& pod : split.pods) {
    surroundings.objects->AddPod(
        {.pod = std::move(pod), .namespace_name = split.job.namespace_name, .priority = priority, .place = kind.place},
        overrides);
  }
  return std::make_shared<const JobTemplate>(std::move(split.job));
}

}  // namespace

std::vector<JobVariant> JobsOfRows(const TraceTable& table, const TemplateOverrides& overrides,
                                   const WorkloadSurroundings& surroundings) {
  ClusterCards cluster(surroundings, overrides.resource);
  std::vector<JobVariant> mix;
  mix.reserve(table.kinds.size());
  for (const TraceTable::Kind& kind : table.kinds) {
    mix.push_back({.job = JobOfRows(kind, cluster, overrides, surroundings), .weight = static_cast<double>(kind.rows)});
  }
  return mix;
}

}  // namespace fakefleet
