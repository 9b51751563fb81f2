#include <algorithm>
#include <optional>

#include "models/core/ascii.h"
#include "scenarios/document/read.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/names.h"
#include "scenarios/kube/pods/pod_template.h"

namespace fakefleet {
namespace {

using Names = std::vector<NetworkAttachment>;

bool AddNetwork(std::string_view namespace_name, std::string_view name, Names& networks) {
  networks.push_back({.namespace_name = std::string(namespace_name), .name = std::string(name)});
  return HasForm(namespace_name, NameForm::kDnsLabel) && HasForm(name, NameForm::kDnsSubdomain);
}

// [NAMESPACE/]NAME[@INTERFACE], parted by commas.
std::optional<Names> ParseList(std::string_view text, std::string_view own_namespace) {
  Names networks;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string_view entry = text.substr(start, end - start);
    const std::string_view name = ascii::Trimmed<ascii::IsSpaceOrLineEnd>(entry.substr(0, entry.find('@')));
    const auto slash = name.find('/');
    const bool sound = slash == std::string_view::npos
                           ? AddNetwork(own_namespace, name, networks)
                           : AddNetwork(name.substr(0, slash), name.substr(slash + 1), networks);
    if (!sound) return std::nullopt;
    start = end + 1;
  }
  return networks;
}

std::optional<Names> ParseJson(std::string_view text, std::string_view own_namespace) {
  Diagnostics mistakes;  // Not the input's: an API server accepts any text here.
  const std::optional<Document> document = ParseDocument(text, {}, mistakes);
  if (!document) return std::nullopt;
  Names networks;
  for (const Field& item : Field(*document, mistakes).Items()) {
    const std::string_view stated = TextOrEmpty(item["namespace"]);
    if (!AddNetwork(stated.empty() ? own_namespace : stated, TextOrEmpty(item["name"]), networks)) return std::nullopt;
  }
  return mistakes.error_count() == 0 ? std::optional{networks} : std::nullopt;
}

// Nothing if Multus cannot read it.
std::optional<Names> ReadNetworks(const Field& annotation, std::string_view own_namespace) {
  const std::string_view text =
      annotation.IsText() ? ascii::Trimmed<ascii::IsSpaceOrLineEnd>(TextOrEmpty(annotation)) : "";
  if (text.empty()) return Names{};
  const bool is_json = text.find_first_of("[{\"") != std::string_view::npos;
  return is_json ? ParseJson(text, own_namespace) : ParseList(text, own_namespace);
}

bool MayLockMemory(const Field& security) {
  if (security["privileged"].Boolean().value_or(false)) return true;
  const auto lists = [&](std::string_view key, std::string_view capability) {
    const std::vector<std::string> names = security["capabilities"][key].Texts();
    return std::ranges::find(names, capability) != names.end();
  };
  return (lists("add", "IPC_LOCK") || lists("add", "ALL")) && !lists("drop", "IPC_LOCK");
}

bool MayAskForNic(const Container& container) {
  return std::ranges::any_of(container.requests, [](const auto& request) {
    return request.first != kNvidiaGpu && IsExtendedResource(request.first);
  });
}

}  // namespace

std::shared_ptr<const NetworkUse> ReadNetworkUse(const Field& holder, std::string_view namespace_name,
                                                 const PodTemplate& pod) {
  const Field annotation = holder["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"];
  if (!annotation && std::ranges::none_of(pod.containers, MayAskForNic)) return nullptr;
  const Field spec = holder["spec"];
  // No CNI plugin is called for a pod on the host's network.
  const std::optional<Names> networks =
      spec["hostNetwork"].Boolean().value_or(false) ? Names{} : ReadNetworks(annotation, namespace_name);
  auto use = std::make_shared<NetworkUse>(
      NetworkUse{.networks = networks.value_or(Names{}),
                 .is_unreadable = !networks,
                 .may_have_unseen_devices = holder.origin() == Origin::kDump || !spec["resourceClaims"].Items().empty(),
                 .containers_place = spec["containers"].Locate()});
  if (annotation) use->annotation_place = annotation.Locate();
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Field& container : spec[list].Items()) {
      if (MayLockMemory(container["securityContext"]))
        use->locking_containers.emplace_back(TextOrEmpty(container["name"]));
    }
  }
  return use;
}

}  // namespace fakefleet
