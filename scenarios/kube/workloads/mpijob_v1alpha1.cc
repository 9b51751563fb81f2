#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/workloads/mpijob.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// cpu or nvidia.com/gpu, for a processingResourceType or its flag. `otherwise` if it is not stated.
std::string ReadProcessingResource(const Field& type, const std::string& otherwise) {
  const std::string_view name = TextOrEmpty(type);
  if (name.empty()) return otherwise;
  if (name == kCpu || name == kNvidiaGpu) return std::string(name);
  type.Doubt(fmt::format("mpi-operator takes {} to mean {}", Quote(name), kNvidiaGpu), "write cpu or nvidia.com/gpu");
  return std::string(kNvidiaGpu);
}

constexpr std::string_view kMasterLabel = "node-role.kubernetes.io/master";
constexpr std::string_view kFirst = EditedTemplate::kFirstItem;

struct Size {
  std::int64_t workers = 0, units_per_worker = 0;
};

// The schema is stricter than the controller, and a cluster may run without it, so its rules are only doubts.
std::optional<std::int64_t> ReadCount(const Field& field, std::int64_t most) {
  const auto count = field.Integer(0, most);
  if (count == 0) field.Doubt("the schema of v1alpha1 refuses 0", "use at least 1");
  return count;
}

Size SplitTotal(const Field& field, const Field& per_node_field, std::int64_t flag) {
  const auto total = field.Integer(0, kMaxInt32);
  const std::int64_t per_node = per_node_field.Integer(1, kMaxInt32).value_or(flag);
  if (!total) return {};
  if (*total > per_node && *total % per_node != 0) {
    field.Error(fmt::format("{} is not a multiple of the {} per node", *total, per_node),
                fmt::format("use a multiple, or change {}", per_node_field.Path()));
    return {};
  }
  if (*total != 1 && *total != 2 && *total != 4 && (*total == 0 || *total % 8 != 0)) {
    field.Doubt("the schema of v1alpha1 allows only 1, 2, 4 or a multiple of 8", "use one of those, or `replicas`");
  }
  if (*total < per_node) return {.workers = 1, .units_per_worker = *total};
  if (*total / per_node > kMostReplicas) {
    field.Error(fmt::format("makes more than {} workers", kMostReplicas), "ask for less");
    return {};
  }
  return {.workers = *total / per_node, .units_per_worker = per_node};
}

// Zero unless the first container's limit is a whole number.
std::int64_t WholeLimit(const Field& pod_template, const std::string& resource) {
  const std::vector<Field> containers = pod_template["spec"]["containers"].Items();
  if (containers.empty()) return 0;
  const std::int64_t thousandths =
      containers.front()["resources"]["limits"][resource].Quantity(kCpu).value_or(Amount{}).value;
  return thousandths % 1000 == 0 ? thousandths / 1000 : 0;
}

Size ReadSize(const Field& spec, const MpiOperator& flags, const std::string& resource) {
  const Field gpus = spec["gpus"];
  const Field units = spec["processingUnits"];
  const Field replicas = spec["replicas"];
  if (gpus && units) {
    units.Error("cannot be set together with spec.gpus", "keep one of the two");
    return {};
  }
  if (replicas && (gpus || units)) replicas.Doubt("has no effect beside gpus or processingUnits", "remove it");
  if (gpus) return SplitTotal(gpus, spec["gpusPerNode"], flags.gpus_per_node);
  if (units) return SplitTotal(units, spec["processingUnitsPerNode"], flags.processing_units_per_node);
  if (!replicas) spec.Doubt("the job has no workers", "set one of gpus, processingUnits and replicas");
  return {.workers = ReadCount(replicas, kMostReplicas).value_or(0),
          .units_per_worker = WholeLimit(spec["template"], resource)};
}

EditedTemplate WorkerTemplate(const Field& pod_template, const std::string& resource, std::int64_t units) {
  EditedTemplate pod(pod_template);
  pod.Set({"spec", "containers", kFirst, "resources", "limits", resource}, std::to_string(units));
  pod.Set({"spec", "restartPolicy"}, "Always");
  return pod;
}

EditedTemplate LauncherTemplate(const Field& spec) {
  EditedTemplate pod(spec["template"]);
  pod.Set({"spec", "containers", kFirst, "resources"}, "{}");
  if (TextOrEmpty(spec["template"]["spec"]["restartPolicy"]) != "Never")
    pod.Set({"spec", "restartPolicy"}, "OnFailure");
  if (spec["launcherOnMaster"].Boolean().value_or(false)) {
    pod.Set({"spec", "tolerations"}, fmt::format("[{{key: {}, effect: NoSchedule}}]", kMasterLabel));
    pod.Set({"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"},
            fmt::format("[{{matchExpressions: [{{key: {}, operator: Exists}}]}}]", kMasterLabel));
  }
  return pod;
}

}  // namespace

MpiOperator ReadMpiOperator(const Field& flags) {
  flags.RefuseKeysBut({"gpus-per-node", "processing-units-per-node", "processing-resource-type", "cluster-domain",
                       "gang-scheduling", "enable-gang-scheduling"});
  for (const Field& gang : {flags["gang-scheduling"], flags["enable-gang-scheduling"]}) {
    if (gang) gang.Warn("this flag has no effect here; choose a policy that starts jobs whole, such as coscheduling");
  }
  const MpiOperator defaults;
  return {
      .gpus_per_node = flags["gpus-per-node"].Integer(1, kMaxInt32).value_or(defaults.gpus_per_node),
      .processing_units_per_node =
          flags["processing-units-per-node"].Integer(1, kMaxInt32).value_or(defaults.processing_units_per_node),
      .processing_resource = ReadProcessingResource(flags["processing-resource-type"], defaults.processing_resource),
      .cluster_domain = std::string(OptionalName(flags["cluster-domain"], NameForm::kDnsSubdomain))};
}

void ReadMpiJobV1alpha1(const Field& spec, const MpiOperator& flags, WorkloadBuilder& builder) {
  spec.DoubtKeysBut({"gpus", "gpusPerNode", "processingUnits", "processingUnitsPerNode", "processingResourceType",
                     "replicas", "slotsPerWorker", "launcherOnMaster", "backoffLimit", "activeDeadlineSeconds",
                     "template"});
  JobTemplate& job = builder.job;
  const Field pod_template = spec.Required("template", kExampleTemplate);
  builder.templates = {pod_template};
  if (!pod_template) return;
  const std::string resource = ReadProcessingResource(spec["processingResourceType"], flags.processing_resource);
  const std::size_t earlier_errors = spec.diagnostics().error_count();
  const Size size = ReadSize(spec, flags, resource);
  if (size.workers > 0 && spec.diagnostics().error_count() == earlier_errors) {
    AddMpiWorkers(WorkerTemplate(pod_template, resource, size.units_per_worker), size.workers, MpiVersion::kV1alpha1,
                  builder);
    job.gang.min_members = job.roles.back().replicas;
  }
  AddMpiLauncher(LauncherTemplate(spec), MpiVersion::kV1alpha1, builder);
  job.roles.back().is_created_last = job.roles.size() > 1;

  const std::int64_t slots =
      ReadCount(spec["slotsPerWorker"], kMaxInt32).value_or(std::max<std::int64_t>(size.units_per_worker, 1));
  job.hostfile = MpiHostfile{.line_end = fmt::format(" slots={}", slots)};
  job.retries.limit = ReadRetries(spec["backoffLimit"]).value_or(kLauncherBackoffLimit);
  job.deadline = ReadSeconds(spec["activeDeadlineSeconds"]);
}

}  // namespace fakefleet
