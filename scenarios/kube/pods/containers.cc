#include "scenarios/kube/pods/containers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/text/quantity.h"

namespace fakefleet {
namespace {

constexpr std::int64_t kHighestPort = 65535;

// clang-format off
constexpr auto kContainerKeys = std::to_array<std::string_view>({
    "name", "image", "resources", "command", "args", "env", "envFrom", "ports", "volumeMounts", "imagePullPolicy",
    "terminationMessagePath", "terminationMessagePolicy", "securityContext", "workingDir", "resizePolicy",
    "restartPolicy", "restartPolicyRules", "volumeDevices", "livenessProbe", "readinessProbe", "startupProbe",
    "lifecycle", "stdin", "stdinOnce", "tty"});
// clang-format on

void CheckResource(const Field& list, std::string_view name, Amount amount) {
  if (name == kCpu || name == kMemory || name == kEphemeralStorage) return;
  if (name.starts_with(kHugePages)) {
    const auto page = ParseQuantity(name.substr(kHugePages.size()));
    if (!page || page->negative || page->units == 0) {
      list[name].Error("does not name a page size", "write hugepages-2Mi or hugepages-1Gi");
    } else if (amount.value % page->units != 0) {
      list[name].Error(fmt::format("{} is not a whole number of pages", FormatQuantity(name, amount)),
                       fmt::format("use a multiple of {}", name.substr(kHugePages.size())));
    }
  } else if (!IsExtendedResource(name) && name.find("kubernetes.io/") == std::string_view::npos) {
    list[name].Error(
        fmt::format("a container cannot ask for \"{}\"", name),
        "use cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu");
  }
}

void CheckAgainstLimit(const Field& field, std::string_view name, Amount request, const Resources& limits) {
  const bool exact = !MayOvercommit(name);
  const auto limit = limits.find(name);
  if (limit == limits.end()) {
    // A limit that is stated but unreadable has been reported already.
    if (!exact || field["limits"][name]) return;
    field["limits"].Error(fmt::format("{} cannot be overcommitted, so its request needs a limit", name),
                          fmt::format("add {}: {} under limits", name, FormatQuantity(name, request)));
  } else if (exact ? request != limit->second : request > limit->second) {
    field["requests"][name].Error(
        fmt::format("{} must be {} the limit of {}", FormatQuantity(name, request), exact ? "equal to" : "at most",
                    FormatQuantity(name, limit->second)),
        exact ? "make them equal, or state only the limit" : "lower the request or raise the limit");
  }
}

RequestsAndLimits ReadRequests(const Field& field) {
  if (!field) return {};
  field.DoubtKeysBut({"requests", "limits", "claims"});
  Resources limits = ReadContainerResources(field["limits"]);
  Resources requests = ReadContainerResources(field["requests"]);
  for (const auto& [name, request] : requests) CheckAgainstLimit(field, name, request, limits);
  requests.insert(limits.begin(), limits.end());
  std::erase_if(limits, [](const auto& limit) { return !MayOvercommit(limit.first); });
  const bool huge_pages = std::ranges::any_of(requests, [](const auto& r) { return r.first.starts_with(kHugePages); });
  if (huge_pages && !requests.contains(kCpu) && !requests.contains(kMemory)) {
    field.Error("huge pages require cpu or memory", "add a request or a limit for one of them");
  }
  return {std::move(requests), std::move(limits)};
}

Resources ReadPodLevelList(const Field& list) {
  Resources amounts = ReadResources(list);
  std::erase_if(amounts, [&](const auto& entry) {
    const auto& [name, amount] = entry;
    const bool is_supported = name == kCpu || name == kMemory || name.starts_with(kHugePages);
    is_supported
        ? CheckResource(list, name, amount)
        : list[name].Error(fmt::format("only a container can ask for {}", name),
                           "indent it under the container; a pod's own resources are cpu, memory and hugepages-SIZE");
    return !is_supported;
  });
  return amounts;
}

std::optional<HostPort> ReadHostPort(const Field& item, bool host_network) {
  item.DoubtKeysBut({"containerPort", "name", "protocol", "hostPort", "hostIP"});
  const auto inner = ReadInt32(item.Required("containerPort", "8080"), 1, kHighestPort);
  HostPort port{.port = ReadInt32(item["hostPort"], 0, kHighestPort).value_or(0)};
  if (StatedChoice(item["protocol"], {"TCP", "UDP", "SCTP"})) port.protocol = TextOrEmpty(item["protocol"]);
  if (const std::string_view ip = TextOrEmpty(item["hostIP"]); !ip.empty()) port.ip = ip;
  if (host_network && inner) {
    if (port.port != 0 && port.port != *inner) {
      item["hostPort"].Error("must match containerPort when hostNetwork is true", "remove it, or make them equal");
    }
    port.port = *inner;
  }
  return port.port == 0 ? std::nullopt : std::optional{std::move(port)};
}

// `taken` holds the ports, with their addresses as written, of the containers that this one must not clash with.
std::vector<HostPort> ReadHostPorts(const Field& field, bool host_network, std::vector<HostPort>& taken) {
  std::vector<HostPort> ports;
  for (const Field& item : field.Items()) {
    const auto port = ReadHostPort(item, host_network);
    if (!port) continue;
    HostPort written{port->port, port->protocol, std::string(TextOrEmpty(item["hostIP"]))};
    if (std::ranges::find(taken, written) != taken.end()) {
      item["hostPort"].Error(fmt::format("the pod already uses {} port {} of its host", port->protocol, port->port),
                             "choose another port");
    }
    taken.push_back(std::move(written));
    ports.push_back(*port);
  }
  return ports;
}

ContainerKind ReadKind(const Field& restart_policy, bool init) {
  const auto policy = StatedChoice(restart_policy, {"Always", "OnFailure", "Never"});
  if (init && policy == 0U) return ContainerKind::kSidecar;
  if (policy) {
    restart_policy.Doubt("Kubernetes 1.34 allows a container's restartPolicy only as Always on an init container",
                         "set the pod's restartPolicy instead");
  }
  return init ? ContainerKind::kInit : ContainerKind::kApp;
}

Container ReadContainer(const Field& item, bool init, const std::vector<Container>& earlier) {
  item.DoubtKeysBut(kContainerKeys);
  auto [requests, limits] = ReadRequests(item["resources"]);
  Container container{.kind = ReadKind(item["restartPolicy"], init),
                      .name = std::string(RequiredName(item, "name", NameForm::kDnsLabel, "main")),
                      .image = std::string(RequiredText(item, "image", "busybox")),
                      .requests = std::move(requests),
                      .limits = std::move(limits)};
  if (!container.name.empty() && std::ranges::find(earlier, container.name, &Container::name) != earlier.end()) {
    item["name"].Error(fmt::format("another container is named {}", container.name), "give each a name of its own");
  }
  return container;
}

}  // namespace

Resources ReadContainerResources(const Field& field) {
  Resources resources = ReadResources(field);
  for (const auto& [name, amount] : resources) CheckResource(field, name, amount);
  return resources;
}

void ReadPodLevelResources(const Field& field, PodTemplate& pod) {
  if (!field) return;
  field.DoubtKeysBut({"requests", "limits"});
  auto& [requests, limits] = pod.resources;
  requests = ReadPodLevelList(field["requests"]);
  limits = ReadPodLevelList(field["limits"]);
  if (!limits.empty()) {
    for (const auto& total : ContainerRequests(pod)) {
      if (total.first == kCpu || total.first == kMemory) requests.insert(total);
    }
    requests.insert(limits.begin(), limits.end());
  }
  if (pod.is_admitted) return;
  const Resources totals = ContainerRequests(pod);
  for (const auto& [name, request] : requests) {
    CheckAgainstLimit(field, name, request, limits);
    if (request >= AmountOf(totals, name)) continue;
    field["requests"][name].Error(fmt::format("{} is less than the {} that the containers request together",
                                              FormatQuantity(name, request), FormatQuantity(name, totals.at(name))),
                                  "raise it, or lower theirs");
  }
  for (const auto& [name, limit] : limits) {
    for (const Container& container : pod.containers) {
      if (container.kind != ContainerKind::kApp || AmountOf(container.limits, name) <= limit) continue;
      field["limits"][name].Error(fmt::format("is less than the limit of the container {}", container.name),
                                  "raise it, or lower the container's");
    }
  }
}

std::vector<Container> ReadContainers(const Field& spec) {
  const bool host_network = spec["hostNetwork"].Boolean().value_or(false);
  std::vector<Container> containers;
  for (const Field& item : spec["initContainers"].Items()) {
    Container container = ReadContainer(item, /*init=*/true, containers);
    std::vector<HostPort> own;
    std::vector<HostPort> ports = ReadHostPorts(item["ports"], host_network, own);
    if (container.kind == ContainerKind::kSidecar) container.host_ports = std::move(ports);
    containers.push_back(std::move(container));
  }
  const Field list = spec.Required("containers", "[{name: main, image: busybox}]");
  const std::vector<Field> items = list.Items();
  if (list.IsList() && items.empty()) list.Error("a pod needs a container", "add {name: main, image: busybox}");
  std::vector<HostPort> taken;
  for (const Field& item : items) {
    Container container = ReadContainer(item, /*init=*/false, containers);
    container.host_ports = ReadHostPorts(item["ports"], host_network, taken);
    containers.push_back(std::move(container));
  }
  return containers;
}

}  // namespace fakefleet
