#include <string>
#include <utility>

#include "models/scenario/limits.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/objects.h"
#include "scenarios/text/quote.h"
#include "scenarios/traces/cards.h"
#include "scenarios/traces/trace_table.h"

namespace fakefleet {

void ReadNodeList(TableReader& table, KubeObjects& objects, Diagnostics& diagnostics) {
  constexpr std::int64_t kMib = 1 << 20;
  constexpr Amount kPodsPerNode{1001};  // As in the simulator that the lists were published with.
  const auto name = table.Require({"sn"});
  const auto cpu = table.Require({"cpu_milli"});
  const auto memory = table.Require({"memory_mib"});
  const auto gpus = table.Require({"gpu"});
  const auto model = table.Find({"model"});
  if (!name || !cpu || !memory || !gpus) return;
  for (const TableColumn column : {*cpu, *memory, *gpus}) table.ExpectNumbers(column);
  while (table.Next()) {
    table.CheckCells(std::array{*name, *cpu, *memory, *gpus, model.value_or(*name)});
    NodeGroup group{.name = std::string(table[*name])};
    if (!HasForm(group.name, NameForm::kDnsSubdomain)) {
      table.Error(*name, Quote(group.name) + " cannot name a node", "use lower-case letters, digits, dashes and dots");
    }
    NodeTemplate& node = group.node;
    node.labels.emplace(kHostnameLabel, group.name);
    if (model && !IsMissingValue(table[*model])) node.labels.emplace(kGpuModelLabel, table[*model]);
    node.capacity.emplace(fakefleet::kCpu, Amount{table.Integer(*cpu, 0, kLargestAmount.value).value_or(0)});
    node.capacity.emplace(fakefleet::kMemory,
                          Amount{table.Integer(*memory, 0, kLargestAmount.value / kMib).value_or(0) * kMib});
    node.capacity.emplace(fakefleet::kPods, kPodsPerNode);
    if (const Amount count{table.Integer(*gpus, 0, kMostGpusPerNode).value_or(0)}; count > Amount{}) {
      node.capacity.emplace(kNvidiaGpu, count);
    }
    node.allocatable = node.capacity;
    objects.AddNode(std::move(group), table.Locate(*name), diagnostics);
  }
}

}  // namespace fakefleet
