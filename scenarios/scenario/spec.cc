#include "scenarios/scenario/spec.h"

#include <fmt/format.h>

#include <limits>

#include "scenarios/document/field.h"

namespace fakefleet {
namespace {

constexpr std::string_view kScenarioKind = "Scenario";

std::string ReadHeader(const Field& object) {
  object.RefuseKeysBut({"apiVersion", "kind", "metadata", "spec"});
  std::ignore = object.Required("apiVersion", kScenarioApiVersion).Choice({kScenarioApiVersion});
  std::ignore = object.Required("kind", kScenarioKind).Choice({kScenarioKind});
  object["metadata"].RefuseKeysBut({"name", "namespace", "labels", "annotations"});
  return std::string(object["metadata"]["name"].Scalar().value_or(""));
}

TopologyLabels ReadTopology(const Field& topology) {
  topology.RefuseKeysBut({"rack", "block"});
  const auto label = [&topology](std::string_view key, const std::string& otherwise) {
    std::string name(topology[key].Text().value_or(otherwise));
    if (name.empty()) topology[key].Error("must not be empty", "name a node label, such as " + otherwise);
    return name;
  };
  const TopologyLabels defaults;
  TopologyLabels labels{.rack = label("rack", defaults.rack), .block = label("block", defaults.block)};
  if (labels.rack == labels.block) topology.Error("rack and block are the same label", "name two labels");
  return labels;
}

NetworkSpec ReadNetworkSpec(const Field& network) {
  constexpr double kMostOversubscription = 1000;
  network.RefuseKeysBut({"oversubscription", "blockOversubscription", "transport"});
  NetworkSpec spec{
      .oversubscription = network["oversubscription"].Number(1, kMostOversubscription).value_or(1),
      .block_oversubscription = network["blockOversubscription"].Number(1, kMostOversubscription).value_or(1)};
  if (const auto transport = network["transport"].Choice({"tcp", "rdma"})) {
    spec.transport = *transport == 0 ? Transport::kTcp : Transport::kRdma;
  }
  return spec;
}

}  // namespace

bool IsScenario(const Field& object) {
  return QuietText(object["kind"]) == kScenarioKind || QuietText(object["apiVersion"]).starts_with("fakefleet/");
}

Document EmptyScenario() {
  Document document;
  document.Open({}, kSettingLine, ValueType::kMap);
  document.AddScalar("apiVersion", kSettingLine, ValueType::kText, kScenarioApiVersion);
  document.AddScalar("kind", kSettingLine, ValueType::kText, kScenarioKind);
  document.Close();
  return document;
}

Scenario ReadScenario(const Field& object, const PoolContext& context) {
  const Field spec = object["spec"];
  spec.RefuseKeysBut({"seed", "until", "warmup", "policy", "controlPlane", "include", "mpiOperator", "topology",
                      "network", "profiles", "pools", "workloads", "events", "faults", "queues", "expect",
                      "admissionPlugins", "factor", "workloadFactor"});
  Scenario scenario{.name = ReadHeader(object)};
  if (const auto seed = spec["seed"].Integer(0, std::numeric_limits<std::int64_t>::max())) {
    scenario.seed = static_cast<std::uint64_t>(*seed);
  }
  scenario.until = spec["until"].Time();
  scenario.warmup = spec["warmup"].Time().value_or(Duration{});
  if (scenario.until && scenario.warmup > Duration{} && scenario.warmup >= *scenario.until) {
    spec["warmup"].Warn(fmt::format("the run ends at {}, within the warmup, so no waits or allocation are measured",
                                    FormatDuration(*scenario.until)));
  }
  scenario.policy = spec["policy"].Text().value_or("");
  scenario.policy_source = spec["policy"].Locate().Source();
  if (const Field plane = spec["controlPlane"]; plane.IsNumber()) {
    plane.Error("must be real, ideal or a map of settings", "for a rate, write {qps: 200}, or set controlPlane.qps");
  } else if (!plane.IsMap() && plane.Choice({"real", "ideal"}) == 1U) {
    scenario.control_plane = ControlPlane::kIdeal;
  }
  for (const Field& plugin : spec["admissionPlugins"].Items()) {
    // The others always run.
    scenario.tolerates_extended_resources |=
        plugin.Choice({"ExtendedResourceToleration", "LimitRanger", "ResourceQuota", "Priority", "RuntimeClass"}) == 0U;
  }
  scenario.topology = ReadTopology(spec["topology"]);
  scenario.network = ReadNetworkSpec(spec["network"]);
  scenario.node_groups = ReadPools(spec["pools"], context, scenario.topology);
  scenario.queues = ReadQueues(spec["queues"]);
  scenario.faults = ReadFaults(spec["faults"]);
  scenario.expectations = ReadExpectations(spec["expect"]);
  return scenario;
}

}  // namespace fakefleet
