
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "models/hardware/gpu_vendors.h"
#include "reports/render/render.h"
#include "reports/text/table.h"

namespace fakefleet {
namespace {

constexpr std::string_view kNone = "<none>";

// cpu and memory, then each device that a node offers or a pod asks for.
std::vector<std::string> ShownResources(const std::set<std::string>& names) {
  std::vector<std::string> shown{std::string(kCpu), std::string(kMemory)};
  std::ranges::copy_if(names, std::back_inserter(shown), IsExtendedResource);
  return shown;
}

void AddResourceColumns(const std::vector<std::string>& resources, std::vector<Column>& columns) {
  for (const std::string& name : resources) {
    std::string heading = HeadingOf(name);
    if (name == kCpu) heading = "CPU";
    if (name == kMemory) heading = "MEMORY";
    columns.push_back({.heading = std::move(heading), .align = Align::kRight});
  }
}

// Real nodes report memory in kibibytes, which nobody can read.
std::string ShortQuantity(std::string_view resource, Amount amount) {
  constexpr double kGibibyte = 1 << 30;
  const auto value = static_cast<double>(amount.value);
  std::string exact = FormatQuantity(resource, amount);
  if (resource != kMemory || exact.size() <= 6 || value < kGibibyte) return exact;
  return fmt::format("{:.1f}Gi", value / kGibibyte);
}

std::string NodeCell(const NodeSnapshot& node, std::string_view resource, bool simulated) {
  if (!node.node.allocatable.contains(resource)) return "-";
  std::string offered = ShortQuantity(resource, AmountOf(node.node.allocatable, resource));
  if (!simulated) return offered;
  return fmt::format("{}/{}", ShortQuantity(resource, AmountOf(node.requested, resource)), offered);
}

std::string Taints(const NodeTemplate& node) {
  std::vector<std::string> taints;
  if (node.unschedulable) taints.emplace_back("SchedulingDisabled");
  for (const Taint& taint : node.taints) {
    taints.push_back(
        fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, Name(taint.effect)));
  }
  return taints.empty() ? std::string(kNone) : fmt::to_string(fmt::join(taints, ","));
}

std::string NodeTable(const std::vector<NodeSnapshot>& nodes, bool simulated) {
  if (nodes.empty()) return "No nodes.\n";
  std::set<std::string> offered;
  for (const NodeSnapshot& node : nodes) {
    for (const auto& [name, amount] : node.node.allocatable) offered.insert(name);
  }
  const std::vector<std::string> resources = ShownResources(offered);
  std::vector<Column> columns{{.heading = "NODE"}, {.heading = "PODS", .align = Align::kRight}};
  AddResourceColumns(resources, columns);
  const bool shows_partitions =
      std::ranges::any_of(nodes, [](const auto& node) { return !PartitioningOf(node.node.labels).empty(); });
  if (shows_partitions) columns.push_back({.heading = std::string(kPartitioningHeading)});
  columns.insert(columns.end(), {{.heading = "PRODUCT"}, {.heading = "TAINTS"}});

  Table table(std::move(columns));
  for (const NodeSnapshot& node : nodes) {
    std::vector<std::string> row{node.name, NodeCell(node, kPods, simulated)};
    for (const std::string& resource : resources) row.push_back(NodeCell(node, resource, simulated));
    if (const std::string cell = PartitioningOf(node.node.labels); shows_partitions)
      row.push_back(cell.empty() ? "-" : cell);
    row.emplace_back(GpuProductOf(node.node.labels).value_or(kNone));
    row.push_back(Taints(node.node));
    table.Add(std::move(row));
  }
  return table.Format();
}

std::array<std::string, 2> StatusAndNode(const PodSnapshot& pod) {
  const PodStatus status = pod.status.value_or(PodStatus{});
  // As kubectl does, it shows CrashLoopBackOff or ContainerCreating in place of the phase.
  const bool has_cause = !status.reason.empty() && (status.phase == PodPhase::kFailed || !status.node.empty());
  return {has_cause ? status.reason : std::string(Name(status.phase)),
          status.node.empty() ? std::string(kNone) : status.node};
}

std::string PodTable(const std::vector<PodSnapshot>& pods, bool simulated) {
  if (pods.empty()) return "No pods.\n";
  std::set<std::string> asked;
  for (const PodSnapshot& pod : pods) {
    for (const auto& [name, amount] : TotalRequests(*pod.pod)) asked.insert(name);
  }
  const std::vector<std::string> resources = ShownResources(asked);
  std::vector<Column> columns{{.heading = "NAMESPACE"}, {.heading = "POD"}};
  AddResourceColumns(resources, columns);
  columns.push_back({.heading = "SUBMITTED", .align = Align::kRight});
  if (simulated) columns.insert(columns.end(), {{.heading = "STATUS"}, {.heading = "NODE"}});

  Table table(std::move(columns));
  for (const PodSnapshot& pod : pods) {
    const Resources requests = TotalRequests(*pod.pod);
    std::vector<std::string> row{pod.namespace_name, pod.name};
    for (const std::string& name : resources) {
      row.push_back(requests.contains(name) ? ShortQuantity(name, AmountOf(requests, name)) : "-");
    }
    row.push_back(FormatDuration(pod.submitted.since_start));
    if (simulated) std::ranges::copy(StatusAndNode(pod), std::back_inserter(row));
    table.Add(std::move(row));
  }
  return table.Format();
}

}  // namespace

std::string FormatSnapshot(const Snapshot& snapshot, bool simulated) {
  return fmt::format("{}\n{}", NodeTable(snapshot.nodes, simulated), PodTable(snapshot.pods, simulated));
}

}  // namespace fakefleet
