#include "tests/benchmarks/whole/dump_writer.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace fakefleet {
namespace {

using Json = nlohmann::json;

// In these, a dollar sign and a letter stand for what differs between objects.
constexpr std::string_view kNode = R"({"apiVersion": "v1", "kind": "Node",
"metadata": {"name": "$h", "uid": "$u", "creationTimestamp": "2025-01-10T08:00:00Z", "resourceVersion": "81234567",
  "annotations": {"node.alpha.kubernetes.io/ttl": "0"},
  "labels": {"kubernetes.io/arch": "amd64", "kubernetes.io/hostname": "$h", "kubernetes.io/os": "linux",
    "nvidia.com/gpu.product": "NVIDIA-A100-SXM4-80GB", "topology.kubernetes.io/zone": "zone-$z"}},
"spec": {"podCIDR": "10.0.0.0/24", "providerID": "metal://$h"},
"status": {"allocatable": {"cpu": "95", "memory": "1000Gi", "nvidia.com/gpu": "8", "pods": "110"},
  "capacity": {"cpu": "96", "memory": "1Ti", "nvidia.com/gpu": "8", "pods": "110"},
  "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady", "message": "kubelet is ready"}],
  "nodeInfo": {"architecture": "amd64", "bootID": "$u", "kubeletVersion": "v1.34.1", "machineID": "$d"}}})";

constexpr std::string_view kPod = R"({"apiVersion": "v1", "kind": "Pod",
"metadata": {"name": "$a-7d9f8b6c5d-$n", "generateName": "$a-7d9f8b6c5d-", "namespace": "team-$t", "uid": "$u",
  "creationTimestamp": "2025-03-01T10:00:00Z", "resourceVersion": "91234567",
  "annotations": {"prometheus.io/port": "9090", "prometheus.io/scrape": "true"},
  "labels": {"app": "$a", "pod-template-hash": "7d9f8b6c5d"},
  "ownerReferences": [{"apiVersion": "apps/v1", "blockOwnerDeletion": true, "controller": true, "kind": "$k",
    "name": "$a-7d9f8b6c5d", "uid": "$o"}]},
"spec": {"containers": [{"name": "main", "image": "registry.example/$a:1.4.2", "imagePullPolicy": "IfNotPresent",
    "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "SERVICE", "value": "$a"},
      {"name": "POD_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}}],
    "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
    "resources": {"limits": {"memory": "$mGi"}, "requests": {"cpu": "$cm", "memory": "$mGi"}},
    "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
    "volumeMounts": [{"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": "kube-api-access-$n",
      "readOnly": true}]}],
  "dnsPolicy": "ClusterFirst", "enableServiceLinks": true, "nodeName": "$h", "priority": 0,
  "preemptionPolicy": "PreemptLowerPriority", "restartPolicy": "Always", "schedulerName": "default-scheduler",
  "serviceAccount": "default", "serviceAccountName": "default", "terminationGracePeriodSeconds": 30,
  "tolerations": [
    {"effect": "NoExecute", "key": "node.kubernetes.io/not-ready", "operator": "Exists", "tolerationSeconds": 300},
    {"effect": "NoExecute", "key": "node.kubernetes.io/unreachable", "operator": "Exists", "tolerationSeconds": 300}],
  "volumes": [{"name": "kube-api-access-$n", "projected": {"defaultMode": 420, "sources": [
    {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
    {"configMap": {"items": [{"key": "ca.crt", "path": "ca.crt"}], "name": "kube-root-ca.crt"}}]}}]},
"status": {"phase": "Running", "qosClass": "Burstable", "hostIP": "10.1.2.3", "podIP": "10.64.2.3",
  "startTime": "2025-03-01T10:00:01Z",
  "containerStatuses": [{"containerID": "containerd://$d", "image": "registry.example/$a:1.4.2", "name": "main",
    "imageID": "registry.example/$a@sha256:$d", "ready": true, "restartCount": 0, "started": true,
    "state": {"running": {"startedAt": "2025-03-01T10:00:05Z"}}}]}})";

constexpr std::string_view kPinnedToNode = R"({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
  {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["$h"]}]}]}}})";

Json RunningPod() {
  Json pod = Json::parse(kPod);
  for (const char* type : {"PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"}) {
    pod["status"]["conditions"].push_back({{"lastProbeTime", nullptr},
                                           {"lastTransitionTime", "2025-03-01T10:00:05Z"},
                                           {"status", "True"},
                                           {"type", type}});
  }
  return pod;
}

Json DaemonPod() {
  Json pod = RunningPod();
  pod["spec"]["affinity"] = Json::parse(kPinnedToNode);
  return pod;
}

Json PendingPod() {
  Json pod = Json::parse(kPod);
  pod["spec"].erase("nodeName");
  pod["status"] = {{"phase", "Pending"}};
  return pod;
}

Json WithGpus(Json pod) {
  for (const char* key : {"limits", "requests"})
    pod["spec"]["containers"][0]["resources"][key]["nvidia.com/gpu"] = "$g";
  return pod;
}

// The scheduler has tried it. Some select a zone or a product that no node has, and some outrank the running pods.
Json BacklogPod(int sort) {
  Json pod = WithGpus(PendingPod());
  pod["status"]["conditions"].push_back(
      {{"type", "PodScheduled"},
       {"status", "False"},
       {"reason", "Unschedulable"},
       {"message",
        "0/5000 nodes are available: 3333 node(s) didn't match Pod's node affinity/selector, 1667 "
        "Insufficient nvidia.com/gpu."}});
  if (sort == 1) pod["spec"]["nodeSelector"]["topology.kubernetes.io/zone"] = "zone-$z";
  if (sort == 2) pod["spec"]["nodeSelector"]["nvidia.com/gpu.product"] = "product-$t";
  if (sort == 3) pod["spec"]["priority"] = 100;
  return pod;
}

// Leaves about a kilobyte of a pod.
Json Trimmed(Json object) {
  if (object["kind"] != "Pod") return object;
  for (const char* key : {"conditions", "containerStatuses", "hostIP", "podIP", "qosClass"})
    object["status"].erase(key);
  for (const char* key : {"volumes", "dnsPolicy", "enableServiceLinks", "serviceAccount", "serviceAccountName"}) {
    object["spec"].erase(key);
  }
  for (const char* key : {"annotations", "generateName", "resourceVersion"}) object["metadata"].erase(key);
  Json& container = object["spec"]["containers"][0];
  container = {{"name", container["name"]}, {"image", container["image"]}, {"resources", container["resources"]}};
  return object;
}

// Like kubectl, quotes only the texts that could be read as something else.
std::string YamlScalar(const Json& value) {
  if (!value.is_string()) return value.dump();
  const std::string text = value;
  const bool is_plain =
      text.find_first_not_of("0123456789-:TZ") != std::string::npos && text != "true" && text != "True";
  return is_plain ? text : value.dump();
}

// A map in block style. Its first line starts with `lead`, and the others with as many spaces.
std::string YamlMap(const Json& map, std::string lead) {
  const std::string indent(lead.size(), ' ');
  std::string text;
  for (const auto& [key, value] : map.items()) {
    text.append(std::exchange(lead, indent)).append(key);
    if (value.is_object()) {
      text += ":\n" + YamlMap(value, indent + "  ");
    } else if (value.is_array()) {
      text += ":\n";
      for (const Json& item : value) {
        text += item.is_object() ? YamlMap(item, indent + "- ") : fmt::format("{}- {}\n", indent, YamlScalar(item));
      }
    } else {
      text += fmt::format(": {}\n", YamlScalar(value));
    }
  }
  return text;
}

class ListWriter {
 public:
  ListWriter(const std::string& path, DumpFormat format)
      : out_(path), is_json_(format != DumpFormat::kYaml), is_compact_(format == DumpFormat::kCompactJson) {
    out_ << (is_json_ ? "{\n    \"apiVersion\": \"v1\",\n    \"items\": [" : "apiVersion: v1\nitems:\n");
  }

  [[nodiscard]] std::string Pattern(const Json& object) const {
    if (!is_json_) return YamlMap(object, "- ");
    if (is_compact_) return Trimmed(object).dump();
    std::string text;
    for (const char letter : "\n" + object.dump(4)) text.append(1, letter).append(letter == '\n' ? 8 : 0, ' ');
    return text;
  }

  void Add(std::string_view pattern, std::map<char, std::string> values) {
    if (items_++ > 0 && is_json_) out_ << ',';
    values['n'] = fmt::format("{:05x}", items_);
    values['u'] = fmt::format("{:08x}-5c1e-4b7a-9d3f-0a1b2c3d4e5f", items_);
    values['d'] = fmt::format("f{:063x}", items_);
    for (std::size_t at = 0; (at = pattern.find('$')) != std::string_view::npos; pattern.remove_prefix(at + 2)) {
      out_ << pattern.substr(0, at) << values.at(pattern[at + 1]);
    }
    out_ << pattern;
  }

  void Finish() {
    out_ << (is_json_ ? "\n    ],\n    \"kind\": \"List\"\n}\n" : "kind: List\n");
    if (!out_.flush()) throw std::runtime_error("cannot write the dump: is the disk full?");
  }

 private:
  std::ofstream out_;
  bool is_json_, is_compact_;
  int items_ = 0;
};

std::string NodeName(int node) { return fmt::format("gpu-node-{:05}", node); }

std::map<char, std::string> PodValues(std::string_view owner_kind, int owner, int node, int millicores, int gpus = 1) {
  return {{'g', fmt::to_string(gpus)},
          {'z', fmt::to_string(owner % 3)},
          {'a', fmt::format("service-{}", owner)},
          {'t', fmt::to_string(owner % 200)},
          {'k', std::string(owner_kind)},
          {'o', fmt::format("{:08x}-77aa-4c01-8e2b-5f4e3d2c1b0a", owner)},
          {'h', NodeName(node)},
          {'c', fmt::to_string(millicores)},
          {'m', fmt::to_string(1 + (owner % 16))}};
}

void AddLargeBacklog(ListWriter& list) {
  constexpr int kPods = 2000;
  constexpr int kFirstOwner = 100'000;
  for (int pod = 0; pod < kPods; ++pod) {
    list.Add(list.Pattern(BacklogPod(pod % 4)),
             PodValues("ReplicaSet", kFirstOwner + pod, 0, 1000 + (2 * pod), 2 + (pod % 7)));
  }
}

}  // namespace

void WriteDump(const std::string& path, DumpFormat format, int nodes, Backlog backlog) {
  constexpr int kDaemonSets = 2;
  constexpr int kReplicasPerNode = 28;
  constexpr int kReplicas = 40;
  constexpr int kPendingPods = 20;
  ListWriter list(path, format);
  const std::string node_pattern = list.Pattern(Json::parse(kNode));
  const std::string daemon = list.Pattern(DaemonPod());
  const std::string running = list.Pattern(RunningPod());
  const std::string on_gpu = list.Pattern(WithGpus(RunningPod()));
  const std::string pending = list.Pattern(PendingPod());
  for (int node = 0; node < nodes; ++node) {
    list.Add(node_pattern, {{'h', NodeName(node)}, {'z', fmt::to_string(node % 3)}});
  }
  for (int pod = 0; pod < kDaemonSets * nodes; ++pod) {
    list.Add(daemon, PodValues("DaemonSet", 1 + (pod / nodes), pod % nodes, 100));
  }
  for (int pod = 0; pod < kReplicasPerNode * nodes; ++pod) {
    const int owner = 1 + kDaemonSets + (pod / kReplicas);
    const bool has_gpu = backlog == Backlog::kMany && pod / nodes < 7;
    list.Add(has_gpu ? on_gpu : running, PodValues("ReplicaSet", owner, pod % nodes, 1000 + (250 * (owner % 9))));
  }
  if (backlog == Backlog::kMany) {
    AddLargeBacklog(list);
  } else {
    for (int pod = 0; pod < kPendingPods; ++pod) list.Add(pending, PodValues("ReplicaSet", 0, 0, 90'000));
  }
  list.Finish();
}

}  // namespace fakefleet
