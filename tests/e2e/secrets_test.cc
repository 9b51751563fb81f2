#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

// Every "@" in it stands for a secret: there is one in each field that is not to be kept, and in one that is unknown.
constexpr std::string_view kDumpedTemplate = R"({
  "metadata": {"labels": {"app": "a"}, "finalizers": ["@"], "managedFields": [{"manager": "@"}],
    "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{\"env\": \"@\"}", "vault/template": "@",
                    "fakefleet/duration": "1h"}},
  "spec": {"restartPolicy": "Always", "nodeSelector": {"pool": "gpu"}, "tolerations": [{"operator": "Exists"}],
    "serviceAccountName": "@", "serviceAccount": "@", "hostname": "@", "hostnameOverride": "@", "subdomain": "@",
    "dnsPolicy": "@", "dnsConfig": {"searches": ["@"]}, "hostAliases": [{"ip": "@"}], "os": {"name": "@"},
    "imagePullSecrets": [{"name": "@"}], "readinessGates": [{"conditionType": "@"}], "newField": "@",
    "securityContext": {"sysctls": [{"name": "@", "value": "@"}]},
    "ephemeralContainers": [{"name": "debug", "command": ["@"]}],
    "volumes": [{"name": "a", "secret": {"secretName": "@"}}, {"name": "b", "csi": {"volumeAttributes": {"key": "@"}}},
                {"name": "c", "ephemeral": {"volumeClaimTemplate": {"metadata": {"annotations": {"a": "@"}}}}}],
    "containers": [{"name": "main", "image": "app", "resources": {"limits": {"nvidia.com/gpu": "2"}},
      "command": ["@"], "args": ["--token=@"], "workingDir": "@", "imagePullPolicy": "@", "newField": {"a": "@"},
      "env": [{"name": "@", "value": "@"}], "envFrom": [{"secretRef": {"name": "@"}}],
      "ports": [{"name": "@", "containerPort": 80}], "volumeMounts": [{"name": "a", "mountPath": "@"}],
      "volumeDevices": [{"devicePath": "@"}], "terminationMessagePath": "@", "terminationMessagePolicy": "@",
      "securityContext": {"privileged": true, "windowsOptions": {"gmsaCredentialSpec": "@"}},
      "livenessProbe": {"httpGet": {"httpHeaders": [{"name": "Authorization", "value": "@"}]}},
      "readinessProbe": {"exec": {"command": ["@"]}}, "startupProbe": {"httpGet": {"path": "@"}},
      "lifecycle": {"postStart": {"exec": {"command": ["@"]}}}}]}})";

class Secrets : public ProgramTest {
 protected:
  using Json = nlohmann::json;
  static constexpr const char* kMarker = "s3cret";

  static Json Dumped(const char* version, const char* kind, const char* name, Json object) {
    object["apiVersion"] = version;
    object["kind"] = kind;
    object["metadata"].update({{"name", name}, {"uid", name}, {"creationTimestamp", "2025-03-01T12:00:00Z"}});
    object["metadata"]["annotations"]["note"] = "@";
    return object;
  }

  static Json Objects() {
    Json pod = Json::parse(kDumpedTemplate);
    pod["spec"]["initContainers"] = pod["spec"]["containers"];
    pod["spec"]["initContainers"][0]["name"] = "init";
    pod["spec"]["runtimeClassName"] = "nvidia";
    const Json service{{"spec", {{"selector", {{"matchLabels", {{"app", "a"}}}}}, {"template", pod}}}};
    Json task = pod;
    task["spec"]["restartPolicy"] = "Never";
    const Json role{{"replicas", 1}, {"template", task}};
    Json failed = pod;
    failed["status"] = Json::parse(R"({"phase": "Failed", "conditions": [{"message": "@"}],
        "containerStatuses": [{"state": {"terminated": {"message": "@"}}}]})");
    const Json data{
        {"data", {{"key", "@"}, {"a.yaml", "version: v1\nsharing: a@\ncore: [\"@\"]"}, {"b", "timeSlicing: *@"}}}};
    return {
        Dumped("v1", "Node", "n", Json::parse(R"({"metadata": {"labels": {"pool": "gpu"}}, "spec": {"providerID": "@"},
            "status": {"allocatable": {"pods": "9", "nvidia.com/gpu": "4"}, "addresses": [{"address": "@"}]}})")),
        Dumped("v1", "Namespace", "default", {}),
        Dumped("node.k8s.io/v1", "RuntimeClass", "nvidia", {{"handler", "nvidia"}}),
        Dumped("scheduling.k8s.io/v1", "PriorityClass", "high", {{"value", 1}, {"description", "@"}}),
        Dumped("storage.k8s.io/v1", "StorageClass", "fast", {{"provisioner", "disk"}, {"parameters", {{"key", "@"}}}}),
        Dumped("v1", "PersistentVolume", "disk", Json::parse(R"({"spec": {"capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"], "mountOptions": ["@"],
            "csi": {"driver": "disk", "volumeHandle": "v", "volumeAttributes": {"key": "@"}}}})")),
        Dumped("v1", "Secret", "secret", data),
        Dumped("v1", "ConfigMap", "config", data),
        Dumped("v1", "Pod", "pod", pod),
        Dumped("v1", "Pod", "failed", failed),
        Dumped("apps/v1", "Deployment", "web", service),
        Dumped("apps/v1", "DaemonSet", "agent", service),
        Dumped("batch/v1", "Job", "job", {{"spec", {{"template", task}}}}),
        Dumped("kubeflow.org/v2beta1", "MPIJob", "mpi",
               {{"spec", {{"mpiReplicaSpecs", {{"Launcher", role}, {"Worker", role}}}}}}),
        Dumped("example.com/v1", "Server", "server", service),
    };
  }

  static std::string Planted(std::string text) {
    for (std::size_t at = 0; (at = text.find('@', at)) != std::string::npos;) text.replace(at, 1, kMarker);
    return text;
  }

  static std::string List(const Json& objects) { return Planted(Json{{"kind", "List"}, {"items", objects}}.dump(1)); }

  void ExpectNoLeak(const Words& call, std::string_view input, bool must_succeed) const {
    const Outcome outcome = Call(call, input);
    EXPECT_THAT(outcome.status, testing::AnyOf(0, must_succeed ? 0 : 2)) << call.front() << ": " << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, testing::Not(testing::HasSubstr(kMarker))) << call.front();
  }
};

TEST_F(Secrets, ReachNoOutputOfAnyCommand) {
  std::string documents;
  for (const Json& object : Objects()) documents += Planted(object.dump()) + "\n---\n";
  const std::string vary = "pools.extra.count=";
  const Words pool{"--set", "pools=[{name: extra, count: 1, cpu: 1, memory: 1Gi}]"};
  const std::vector<Words> calls = {
      {"validate"},
      {"render"},
      {"render", "-o", "yaml"},
      {"render", "-o", "json", "--at", "1m"},
      {"run", "--report", "run.html"},
      {"run", "--json", "--report", "run.csv"},
      {"explain"},
      {"explain", "--json", "--pod", "failed"},
      {"explain", "--job", "mpi"},
      {"compare", "--policy", "kube-default,gang", "--seeds", "1", "--report", "compare.md"},
      {"scale", "--vary", vary + "1,2", "--json"},
      {"capacity", "--vary", vary + "1..2", "--target", "jobs_never_started<=99", "--seeds", "1"},
  };
  for (const std::string& input : {documents, List(Objects())}) {
    for (Words call : calls) {
      call.insert(call.end(), {"-", pool[0], pool[1]});
      ExpectNoLeak(call, input, /*must_succeed=*/true);
    }
  }
  for (const std::string& file : Files()) EXPECT_EQ(Read(file).find(kMarker), std::string::npos) << file;
}

TEST_F(Secrets, ReachNoErrorAboutADamagedDump) {
  const std::string whole = List(Objects());
  constexpr std::string_view kDamage = "\"\\,:{}[]*\n\xff";
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    // The same text is YAML once it starts as YAML does.
    std::string text = (trial % 2 == 0 ? "" : "---\n") + whole;
    const std::size_t at = text.find(kMarker, random() % text.rfind(kMarker));
    const std::size_t before = random() % 3, removed = random() % 2;
    text.replace(at - before, removed, 1, kDamage[random() % kDamage.size()]);
    SCOPED_TRACE(trial);
    ExpectNoLeak({"render", "-", "-o", "json"}, text, /*must_succeed=*/false);
  }
  for (const char* spec : {"{containers: [--token=@]}", "{args: [*@]}", "{args: [{\u201c@\u201d: 1}]}"}) {
    ExpectNoLeak({"validate", "-"}, Planted(std::string("kind: Pod\nspec: ") + spec), /*must_succeed=*/false);
  }
  ExpectNoLeak({"validate", "-"}, Planted("{kind: List, items: [{kind: Pod, spec: {hostname: ,@}}]}"),
               /*must_succeed=*/false);
}

TEST_F(Secrets, WhatIsKeptIsValidAndGivesTheSamePlacement) {
  Json objects = Objects();
  objects.erase(objects.begin() + 10, objects.end());  // Controllers are rendered as bare pods.
  const std::string rendered = Output({"render", "-", "-o", "json"}, List(objects));
  EXPECT_EQ(Call({"validate", "-", "--strict"}, rendered).status, 0);
  for (const std::string& input : {List(objects), rendered}) {
    ASSERT_EQ(Call({"run", "-"}, input).status, 0);
  }
  EXPECT_THAT(Rows("select node, phase, count(*) from pods where name = 'pod' group by node, phase"),
              testing::ElementsAre("n|Succeeded|2"));
}

TEST_F(Secrets, AWrittenManifestIsRenderedWhole) {
  const std::string pod =
      "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: i, "
      "command: [train.py]}]}}";
  EXPECT_THAT(Output({"render", "-", "-o", "yaml"}, pod), testing::HasSubstr("train.py"));
}

}  // namespace
}  // namespace fakefleet
