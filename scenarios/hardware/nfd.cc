#include "scenarios/hardware/nfd.h"

#include "fake_devices/nfd/pci_labels.h"
#include "scenarios/hardware/daemon_reach.h"
#include "scenarios/hardware/go_keys.h"
#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

constexpr std::string_view kNfdWorker = "NFD's worker";

bool LooksLikeWorkerFile(const Field& file) {
  const auto has = [&file](std::string_view part, std::string_view key) {
    return file[part].IsMap() && file[part][key];
  };
  return file.IsMap() &&
         (has("sources", "pci") || has("sources", "usb") || has("core", "labelSources") ||
          has("core", "featureSources") || has("core", "sleepInterval") || has("core", "labelWhiteList"));
}

// The list is read in order: `all` or a name turns a source on, and -NAME turns it off.
bool EnablesSource(const Field& list, const std::string& source) {
  bool is_on = !list;
  for (const std::string& entry : list.Texts())
    is_on = (is_on || entry == "all" || entry == source) && entry != "-" + source;
  return is_on;
}

std::string ReadWhitelist(const Field& field) {
  std::string pattern(TextOrEmpty(field));
  if (IsPortablePattern(pattern)) return pattern;
  AssumeOfPools(field, "this regular expression cannot be read, so it drops no label",
                "write it without (?...), {n} and classes such as \\d");
  return {};
}

}  // namespace

bool IsNfdWorkerKey(std::string_view key) { return key == "nfd-worker.conf" || key == "nfd-worker-conf"; }

NfdConfig ReadNfdPci(const Field& pci, NfdConfig config) {
  const Field classes = AnyCase(pci, "deviceClassWhitelist");
  const Field fields = AnyCase(pci, "deviceLabelFields");
  config.class_whitelist = classes ? classes.Texts() : std::vector<std::string>{"03", "0b40", "12"};
  config.label_fields = fields ? fields.Texts() : std::vector<std::string>{"class", "vendor"};
  return config;
}

bool NfdConfiguration::ReadObject(const Field& object, std::string_view kind) {
  if (kind == "NodeFeatureDiscovery") {
    ReadOperatorObject(object["spec"]);
  } else if (kind == "NodeFeatureRule") {
    object["spec"].DoubtKeysBut({"rules"});
    rules_[std::string(TextOrEmpty(object["metadata"]["name"]))] = ReadFeatureRules(object["spec"]["rules"]);
  } else {
    return false;
  }
  return true;
}

bool NfdConfiguration::ReadFile(const Field& file, std::string_view key) {
  if (!IsNfdWorkerKey(key) && !LooksLikeWorkerFile(file)) return false;
  ReadWorker(file);
  return true;
}

// OpenShift's operator and upstream's take the same fields, but for a few that only the first has.
void NfdConfiguration::ReadOperatorObject(const Field& spec) {
  spec.DoubtKeysBut({"operand", "topologyUpdater", "instance", "extraLabelNs", "resourceLabels", "labelWhiteList",
                     "workerConfig", "prunerOnDelete", "enableTaints"});
  const Field operand = spec["operand"];
  operand.DoubtKeysBut({"image", "imagePullPolicy", "servicePort", "workerTolerations", "masterTolerations",
                        "workerEnvs", "masterEnvs", "workerNodeSelector", "workerPriorityClassName", "gcNodeSelector",
                        "gcTolerations"});
  reach_ = ReadDaemonReach(operand["workerNodeSelector"], operand["workerTolerations"]);
  reach_->tolerations.push_back({.any_value = true, .effect = TaintEffect::kNoSchedule});
  master_whitelist_ = ReadWhitelist(spec["labelWhiteList"]);
  spec["workerConfig"].DoubtKeysBut({"configData"});
  const Field data = spec["workerConfig"]["configData"];
  if (!data) {
    ReadWorker(data);
  } else if (const std::optional<Document> file = data.Embedded()) {
    ReadWorker(Field(*file, spec.diagnostics()));
  }
}

void NfdConfiguration::ReadWorker(const Field& file) {
  const Field core = AnyCase(file, "core");
  const Field sources = AnyCase(file, "sources");
  DoubtIgnoredKeys(file, kNfdWorker, {"core", "sources"});
  DoubtIgnoredKeys(core, kNfdWorker,
                   {"klog", "labelWhiteList", "noPublish", "noOwnerRefs", "ownerRefs", "featureSources", "sources",
                    "labelSources", "noPublishFeatures", "sleepInterval"});
  sources.DoubtKeysBut(
      {"cpu", "custom", "fake", "kernel", "local", "memory", "network", "pci", "storage", "system", "usb"});
  DoubtIgnoredKeys(sources["pci"], kNfdWorker, {"deviceClassWhitelist", "deviceLabelFields"});
  if (const Field hidden = AnyCase(core, "noPublishFeatures")) hidden.Warn("is left out: rules see every feature");

  NfdConfig config = ReadNfdPci(sources["pci"], {});
  const Field label_sources = AnyCase(core, AnyCase(core, "sources") ? "sources" : "labelSources");
  config.finds_pci_devices =
      EnablesSource(AnyCase(core, "featureSources"), "pci") && !AnyCase(core, "noPublish").Boolean().value_or(false);
  config.labels_pci_devices = EnablesSource(label_sources, "pci");
  config.worker_whitelist = ReadWhitelist(AnyCase(core, "labelWhiteList"));
  if (EnablesSource(label_sources, "custom")) config.worker_rules = ReadFeatureRules(sources["custom"]);
  if (worker_) file.Warn("this replaces an earlier configuration of NFD's worker");
  worker_ = std::move(config);
}

NfdConfig NfdConfiguration::Resolve() const {
  NfdConfig config = worker_.value_or(NfdConfig{});
  config.reach = reach_;
  config.master_whitelist = master_whitelist_;
  for (const auto& [name, rules] : rules_)
    config.master_rules.insert(config.master_rules.end(), rules.begin(), rules.end());
  return config;
}

}  // namespace fakefleet
