#include <gtest/gtest.h>

#include "tests/sim/scheduler/manifests.h"

namespace fakefleet::manifests {
namespace {

constexpr const char* kTainted = "node(s) had untolerated taint(s)";
constexpr const char* kUnselected = "node(s) didn't match Pod's node affinity/selector";
constexpr const char* kUnnamed = "node(s) didn't satisfy plugin(s) [NodeAffinity]";
constexpr const char* kPortTaken = "node(s) didn't have free ports for the requested pod ports";
constexpr const char* kSkewed = "node(s) didn't match pod topology spread constraints";
constexpr const char* kNoKey = "node(s) didn't match pod topology spread constraints (missing required label)";
constexpr const char* kFar = "node(s) didn't match pod affinity rules";
constexpr const char* kNear = "node(s) didn't match pod anti-affinity rules";

struct FilterCase {
  std::string rule, yaml;
  std::vector<std::string> reasons;  // For each node; several are joined by '+'.
};

void ExpectReasons(const std::string& cluster, const std::vector<FilterCase>& cases) {
  for (const FilterCase& row : cases) {
    SCOPED_TRACE(row.rule);
    std::vector<std::string> reasons;
    EXPECT_NO_THROW(for (const NodeVerdict& node : Decide(cluster + row.yaml).nodes) {
      std::string& joined = reasons.emplace_back();
      for (const std::string& reason : node.reasons) joined += (joined.empty() ? "" : "+") + reason;
    });
    EXPECT_EQ(reasons, row.reasons);
  }
}

TEST(Filter, CordonsAndTaints) {
  const auto tainted = [](const std::string& name, const std::string& effect) {
    return Node(name, {.spec = "taints: [{key: k, value: v, effect: " + effect + "}]"});
  };
  const auto with = [](const std::string& toleration) {
    return Incoming({.spec = "tolerations: [{" + toleration + "}]"});
  };
  const std::string cordoned = "node(s) were unschedulable";
  ExpectReasons(Node("a", {.spec = "unschedulable: true"}) + tainted("b", "NoSchedule") + tainted("c", "NoExecute") +
                    tainted("d", "PreferNoSchedule"),
                {
                    {"no toleration", Incoming(), {cordoned, kTainted, kTainted, ""}},
                    {"the cordon's taint",
                     with("key: node.kubernetes.io/unschedulable, operator: Exists"),
                     {"", kTainted, kTainted, ""}},
                    {"any effect", with("key: k, value: v"), {cordoned, "", "", ""}},
                    {"one effect", with("key: k, operator: Exists, effect: NoExecute"), {cordoned, kTainted, "", ""}},
                    {"another value", with("key: k, value: w"), {cordoned, kTainted, kTainted, ""}},
                    {"any key", with("operator: Exists"), {"", "", "", ""}},
                    {"first failure only",
                     Incoming({.requests = "cpu: 99", .spec = "nodeSelector: {k: v}"}),
                     {cordoned, kTainted, kTainted, kUnselected}},
                    {"filter disabled",
                     Profiles("{plugins: {filter: {disabled: [{name: TaintToleration}]}}}") + Incoming(),
                     {cordoned, "", "", ""}},
                });
}

TEST(Filter, NodeAffinity) {
  const auto where = [](const std::string& test) { return "{matchExpressions: [{key: gen, operator: " + test + "}]}"; };
  const auto with = [](const std::string& terms) { return Incoming({.spec = RequiredNodes(terms)}); };
  const std::string named_a = "{matchFields: [{key: metadata.name, operator: In, values: [a]}]}";
  const std::string enforced = "node(s) didn't match scheduler-enforced node affinity";
  ExpectReasons(
      Node("a", {.labels = "gen: '3'"}) + Node("b", {.labels = "gen: new"}) + Node("c"),
      {
          {"selector", Incoming({.spec = "nodeSelector: {gen: new}"}), {kUnselected, "", kUnselected}},
          {"NotIn", with(where("NotIn, values: [new]")), {"", kUnselected, ""}},
          {"DoesNotExist", with(where("DoesNotExist")), {kUnselected, kUnselected, ""}},
          {"Gt", with(where("Gt, values: ['2']")), {"", kUnselected, kUnselected}},
          {"Lt is strict", with(where("Lt, values: ['3']")), {kUnselected, kUnselected, kUnselected}},
          {"expressions are ANDed",
           with(where("Exists}, {key: gen, operator: NotIn, values: [new]")),
           {"", kUnselected, kUnselected}},
          {"every term names nodes", with(named_a), {"", kUnnamed, kUnnamed}},
          {"terms are ORed", with(named_a + ", " + where("In, values: [new]")), {"", "", kUnselected}},
          {"addedAffinity",
           PluginArgs("NodeAffinity",
                      "addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" +
                          where("Exists") + "]}}") +
               Incoming({.spec = "nodeSelector: {gen: new}"}),
           {kUnselected, "", enforced}},
      });
}

TEST(Filter, HostPorts) {
  const auto port = [](const std::string& more) { return "ports: [{containerPort: 80, hostPort: 80, " + more + "}]"; };
  const auto init = [&](const std::string& more) {
    return Incoming({.spec = "initContainers: [{name: i, image: app, " + port("") + ", " + more + "}]"});
  };
  ExpectReasons(Node("a") + Node("b") + Running("any", "a", {.container = port("")}) +
                    Running("one", "b", {.container = port("hostIP: 10.0.0.1")}),
                {
                    {"every address", Incoming({.container = port("")}), {kPortTaken, kPortTaken}},
                    {"the same address", Incoming({.container = port("hostIP: 10.0.0.1")}), {kPortTaken, kPortTaken}},
                    {"another address", Incoming({.container = port("hostIP: 10.0.0.2")}), {kPortTaken, ""}},
                    {"another protocol", Incoming({.container = port("protocol: UDP")}), {"", ""}},
                    {"sidecar", init("restartPolicy: Always"), {kPortTaken, kPortTaken}},
                    {"init container", init(""), {"", ""}},
                });
}

TEST(Filter, Resources) {
  const std::string fpga = Incoming({.requests = "example.com/fpga: 1"});
  ExpectReasons(
      Node("a") + Node("b", {.allocatable = "cpu: 20, memory: 20Gi, pods: 1"}) +
          Running("x", "a", {.requests = "cpu: 4, memory: 4Gi"}) + Running("y", "b"),
      {
          {"exact fit", Incoming({.requests = "cpu: 6, memory: 6Gi"}), {"", "Too many pods"}},
          {"every shortage",
           Incoming({.requests = "cpu: 6001m, memory: 7Gi"}),
           {"Insufficient cpu+Insufficient memory", "Too many pods"}},
          {"absent resource", fpga, {"Insufficient example.com/fpga", "Too many pods+Insufficient example.com/fpga"}},
          {"ignored",
           PluginArgs("NodeResourcesFit", "ignoredResources: [example.com/fpga]") + fpga,
           {"", "Too many pods"}},
          {"ignored group",
           PluginArgs("NodeResourcesFit", "ignoredResourceGroups: [example.com]") + fpga,
           {"", "Too many pods"}},
      });
}

// Zone p holds the one pod of app x; node c has no zone.
std::string TwoZones() {
  return Node("a", {.labels = "zone: p"}) + Node("b", {.labels = "zone: q"}) + Node("c") +
         Running("x", "a", {.labels = "app: x, rev: old"});
}

TEST(Filter, TopologySpread) {
  const auto with = [](const std::string& more, const std::string& spec = "") {
    return Incoming({.labels = "app: x, rev: new", .spec = Spread("zone", "DoNotSchedule", more) + ", " + spec});
  };
  const std::string level = Running("y", "b", {.labels = "app: x"});
  const std::string tainted =
      level + Node("d", {.labels = "zone: r", .spec = "taints: [{key: k, effect: NoSchedule}]"});
  ExpectReasons(
      TwoZones(),
      {
          {"skew 1", with("maxSkew: 1"), {kSkewed, "", kNoKey}},
          {"skew 2", with("maxSkew: 2"), {"", "", kNoKey}},
          {"not itself selected", Incoming({.spec = Spread("zone", "DoNotSchedule")}), {"", "", kNoKey}},
          {"matchLabelKeys", with("maxSkew: 1, matchLabelKeys: [rev]"), {"", "", kNoKey}},
          {"level", level + with("maxSkew: 1"), {"", "", kNoKey}},
          {"minDomains", level + with("maxSkew: 1, minDomains: 3"), {kSkewed, kSkewed, kNoKey}},
          {"other namespace",
           Running("y", "b", {.labels = "app: x", .space = "other"}) + with("maxSkew: 1"),
           {kSkewed, "", kNoKey}},
          {"selector honoured", with("maxSkew: 1", "nodeSelector: {zone: p}"), {"", kUnselected, kUnselected}},
          {"selector ignored",
           with("maxSkew: 1, nodeAffinityPolicy: Ignore", "nodeSelector: {zone: p}"),
           {kSkewed, kUnselected, kUnselected}},
          {"taints ignored", tainted + with("maxSkew: 1"), {kSkewed, kSkewed, kNoKey, kTainted}},
          {"taints honoured", tainted + with("maxSkew: 1, nodeTaintsPolicy: Honor"), {"", "", kNoKey, kTainted}},
      });
}

TEST(Filter, PodAffinity) {
  const auto near = [](const std::string& terms, const std::string& labels = "") {
    return Incoming({.labels = labels, .spec = RequiredPods("podAffinity", terms)});
  };
  const std::string abroad = Running("y", "b", {.labels = "app: x", .space = "other"});
  const std::string near_z = "{labelSelector: {matchLabels: {app: z}}, topologyKey: zone}";
  ExpectReasons(TwoZones(), {
                                {"own namespace", abroad + near(NearX()), {"", kFar, kFar}},
                                {"namespaces", abroad + near(NearX("namespaces: [other]")), {kFar, "", kFar}},
                                {"all namespaces", abroad + near(NearX("namespaceSelector: {}")), {"", "", kFar}},
                                {"first of its kind", near(near_z, "app: z"), {"", "", kFar}},
                                {"one pod must match all terms",
                                 Running("z", "a", {.labels = "app: z"}) + near(NearX() + ", " + near_z),
                                 {kFar, kFar, kFar}},
                                {"anti-affinity terms act alone",
                                 Running("z", "b", {.labels = "app: z"}) +
                                     Incoming({.spec = RequiredPods("podAntiAffinity", NearX() + ", " + near_z)}),
                                 {kNear, kNear, ""}},
                                {"a bound pod objects",
                                 Running("y", "b", {.spec = RequiredPods("podAntiAffinity", near_z)}) +
                                     Incoming({.labels = "app: z"}),
                                 {"", "node(s) didn't satisfy existing pods anti-affinity rules", ""}},
                            });
}

}  // namespace
}  // namespace fakefleet::manifests
