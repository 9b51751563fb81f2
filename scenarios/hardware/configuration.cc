#include "scenarios/hardware/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/core/ascii.h"
#include "scenarios/document/field.h"
#include "scenarios/document/read.h"
#include "scenarios/hardware/intel.h"
#include "scenarios/hardware/rdma.h"

namespace fakefleet {
namespace {

bool IsFakedevSpec(const Field& file) {
  return std::ranges::any_of(file.Entries(),
                             [](const Field& entry) { return ascii::IsOneOf(entry.Key(), {"devcount"}); });
}

bool Mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [text](std::string_view word) { return text.find(word) != std::string::npos; });
}

// The document in a ConfigMap's entry, unless it cannot be a component's.
std::optional<Document> ParseEntry(const Field& entry) {
  const std::string_view text = QuietText(entry);
  const bool is_likely = Mentions(text, {"mig-configs", "timeSlicing", "\"configList\"", "\"resourceList\""});
  if (!is_likely && !IsNfdWorkerKey(entry.Key()) &&
      !Mentions(text, {"version", "sharing", "sources", "core", "\"resourceName\""})) {
    return std::nullopt;
  }
  Diagnostics trial;
  if (entry.IsText() && ParseDocument(text, {.line = 1}, trial)) return entry.Embedded();
  if (is_likely) {
    entry.Warn(fmt::format("this looks like a device plugin's configuration, but is skipped: {}",
                           trial.Errors().at(0).problem));
  }
  return std::nullopt;
}

template <typename Config>
void Replace(std::optional<Config>& kept, Config config, const Field& where, std::string_view component) {
  if (kept) where.Warn(fmt::format("this replaces an earlier configuration of {}", component));
  kept = std::move(config);
}

}  // namespace

bool DeviceConfiguration::Read(const Field& object, std::string_view implied_kind) {
  const Field stated = object["kind"];
  const std::string_view kind = stated ? QuietText(stated) : implied_kind;
  const bool is_bare = !stated && kind.empty();
  if (is_bare && IsFakedevSpec(object)) {
    object.Warn(
        "a gpu_fakedev spec makes no nodes by itself; put it under a pool's intel.fakedev, or give it to "
        "`fakefleet devices generate` and name the tree in intel.prefix");
    return true;
  }
  const bool found = is_bare ? ReadBareFile(object) : (kind == "ConfigMap" && ReadConfigMap(object));
  if (!found && !ReadPolicy(object, kind)) return false;
  if (!first_place_) first_place_ = object.Locate();
  return true;
}

bool DeviceConfiguration::ReadPolicy(const Field& object, std::string_view kind) {
  if (nvidia_.ReadObject(object, kind) || nfd_.ReadObject(object, kind)) return true;
  if (std::optional<IntelDeployment> plugin = ReadIntelDeployment(object, kind)) {
    // As with kubectl apply, a later object takes the place of one with its name.
    std::erase_if(stated_.intel, [&plugin](const IntelDeployment& earlier) { return earlier.name == plugin->name; });
    stated_.intel.push_back(*std::move(plugin));
    if (kind == "DaemonSet") return false;
    intel_place_ = object.Locate();
    return true;
  }
  const auto is = [&](std::string_view name, std::string_view group) {
    return kind == name && (!object["apiVersion"] || QuietText(object["apiVersion"]).starts_with(group));
  };
  if (is("SriovNetworkNodePolicy", "sriovnetwork.openshift.io/")) {
    stated_.sriov_policies.Read(object);
    return true;
  }
  if (!is("NicClusterPolicy", "mellanox.com/")) return false;
  Replace(nic_policy_, ReadNicClusterPolicy(object["spec"]), object["kind"], "the Network Operator");
  return true;
}

bool DeviceConfiguration::ReadConfigMap(const Field& object) {
  if (!object["data"].IsMap() || !object["metadata"].IsMap()) return false;
  const Field name = object["metadata"]["name"];
  NvidiaFiles source{.config_map = std::string(QuietText(name)), .place = name.Locate()};
  bool found = false;
  for (const Field& entry : object["data"].Entries()) {
    const std::optional<Document> document = ParseEntry(entry);
    if (document && ReadContent(Field(*document, object.diagnostics()), entry.Key(), source)) found = true;
  }
  if (!found) return false;
  nvidia_.Add(std::move(source));
  return true;
}

bool DeviceConfiguration::ReadBareFile(const Field& file) {
  NvidiaFiles source{.place = file.Locate()};
  if (file["apiVersion"] || !ReadContent(file, "default", source)) return false;
  nvidia_.Add(std::move(source));
  return true;
}

bool DeviceConfiguration::ReadContent(const Field& file, std::string_view key, NvidiaFiles& source) {
  if (nfd_.ReadFile(file, key)) return true;
  if (IsRdmaSharedConfig(file)) {
    Replace(stated_.rdma_shared, ReadRdmaSharedConfig(file), file, "the RDMA shared device plugin");
  } else if (IsSriovConfig(file)) {
    Replace(stated_.sriov, ReadSriovConfig(file), file, "the SR-IOV device plugin");
  } else {
    return source.Read(file, key);
  }
  return true;
}

ClusterSoftware DeviceConfiguration::Resolve(Diagnostics& diagnostics) const {
  ClusterSoftware software = stated_;
  software.nvidia = nvidia_.Resolve(diagnostics);
  software.nfd = nfd_.Resolve();
  if (nic_policy_ && nic_policy_->rdma_shared) software.rdma_shared = nic_policy_->rdma_shared;
  if (nic_policy_ && nic_policy_->sriov) software.sriov = nic_policy_->sriov;
  return software;
}

void DeviceConfiguration::WarnOfNoEffect(const std::vector<NodeGroup>& pools, bool has_node_objects,
                                         Diagnostics& diagnostics) const {
  const auto has_intel = [](const NodeGroup& pool) { return pool.hardware && pool.hardware->intel; };
  if (intel_place_ && !pools.empty() && std::ranges::none_of(pools, has_intel)) {
    diagnostics.Warn(*intel_place_,
                     "this has no effect, as no pool has Intel cards; give one `intel` or an Intel preset");
  }
  if (!first_place_ || !pools.empty() || !has_node_objects) return;
  diagnostics.Warn(*first_place_,
                   "device configuration acts only on pools, and Node objects offer what their status says; to try "
                   "it, add a pool with `like: NODE`");
}

}  // namespace fakefleet
