#include "scenarios/kube/scheduler/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "scenarios/kube/api/fields.h"

namespace fakefleet {
namespace {

std::vector<SchedulerProfile> ReadProfiles(const Field& field) {
  const std::vector<Field> items = field.Items();
  std::vector<SchedulerProfile> profiles;
  for (const Field& item : items) {
    item.DoubtKeysBut({"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
    SchedulerProfile profile;
    // Only a sole profile may go without a name.
    if (items.size() > 1 || item["schedulerName"])
      profile.name = RequiredText(item, "schedulerName", kDefaultScheduler);
    if (!profile.name.empty() && std::ranges::find(profiles, profile.name, &SchedulerProfile::name) != profiles.end()) {
      item["schedulerName"].Error(fmt::format("another profile is named {}", profile.name), "rename one of them");
    }
    profile.percentage_of_nodes_to_score = ReadInt32(item["percentageOfNodesToScore"], 0, 100);
    ReadPlugins(item["plugins"], profile);
    ReadPluginConfig(item["pluginConfig"], profile);
    profiles.push_back(std::move(profile));
  }
  if (profiles.empty()) profiles.emplace_back();
  // The first profile stands in for unknown schedulers, and the default one is the best guess at them.
  std::ranges::stable_partition(profiles, [](const SchedulerProfile& p) { return p.name == kDefaultScheduler; });
  return profiles;
}

void ReadBackoff(const Field& object, SchedulerConfig& config) {
  const Field initial = object["podInitialBackoffSeconds"];
  const Field max = object["podMaxBackoffSeconds"];
  if (const auto seconds = ReadInt32(initial, 1)) config.initial_backoff = std::chrono::seconds{*seconds};
  if (const auto seconds = ReadInt32(max, 1)) config.max_backoff = std::chrono::seconds{*seconds};
  if (config.max_backoff < config.initial_backoff) {
    max.Error(fmt::format("{} is less than podInitialBackoffSeconds", Seconds(config.max_backoff)),
              fmt::format("set it to at least {}", Seconds(config.initial_backoff)));
  }
}

}  // namespace

SchedulerConfig ReadSchedulerConfig(const Field& object) {
  object.DoubtKeysBut({"apiVersion", "kind", "profiles", "percentageOfNodesToScore", "podInitialBackoffSeconds",
                       "podMaxBackoffSeconds", "clientConnection", "extenders", "parallelism", "leaderElection",
                       "enableProfiling", "enableContentionProfiling", "delayCacheUntilActive"});
  SchedulerConfig config{.profiles = ReadProfiles(object["profiles"])};
  config.percentage_of_nodes_to_score = ReadInt32(object["percentageOfNodesToScore"], 0, 100).value_or(0);
  ReadBackoff(object, config);
  ReadInt32(object["parallelism"], 1);  // Checked only: it changes no decision.
  return config;
}

}  // namespace fakefleet
