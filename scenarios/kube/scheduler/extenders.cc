#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/scheduler/configuration.h"

namespace fakefleet {
namespace {

// Of all the extenders read so far.
struct ManagedResources {
  std::set<std::string> names;
  std::vector<std::string> ignored_by_scheduler;
};

std::vector<std::string> ReadManagedResources(const Field& list, ManagedResources& all) {
  std::vector<std::string> names;
  for (const Field& item : list.Items()) {
    item.DoubtKeysBut({"name", "ignoredByScheduler"});
    const std::string name(RequiredText(item, "name", "example.com/fpga"));
    if (name.empty()) continue;
    if (!IsExtendedResource(name)) {
      item["name"].Error(fmt::format("{} is not an extended resource", name), "name one such as example.com/fpga");
    } else if (!all.names.insert(name).second) {
      item["name"].Error(fmt::format("{} is already managed by an extender", name), "list it once");
    }
    if (item["ignoredByScheduler"].Boolean().value_or(false)) all.ignored_by_scheduler.push_back(name);
    names.push_back(name);
  }
  return names;
}

Extender ReadExtender(const Field& item, ManagedResources& managed) {
  item.DoubtKeysBut({"urlPrefix", "filterVerb", "preemptVerb", "prioritizeVerb", "weight", "bindVerb", "enableHTTPS",
                     "tlsConfig", "httpTimeout", "nodeCacheCapable", "managedResources", "ignorable"});
  Extender extender{.url_prefix = std::string(RequiredText(item, "urlPrefix", "http://127.0.0.1:8888")),
                    .filter_verb = std::string(TextOrEmpty(item["filterVerb"])),
                    .prioritize_verb = std::string(TextOrEmpty(item["prioritizeVerb"])),
                    .wants_names_only = item["nodeCacheCapable"].Boolean().value_or(false),
                    .is_ignorable = item["ignorable"].Boolean().value_or(false),
                    .managed_resources = ReadManagedResources(item["managedResources"], managed)};
  if (!extender.prioritize_verb.empty()) extender.weight = ReadInt32(item.Required("weight", "1"), 1).value_or(1);
  if (const auto timeout = item["httpTimeout"].Time(); timeout > Duration{}) extender.timeout = *timeout;
  return extender;
}

bool HasVerb(const Extender& extender) { return !extender.filter_verb.empty() || !extender.prioritize_verb.empty(); }

bool IsPlainHttp(const Extender& extender) { return extender.url_prefix.starts_with("http://"); }

void WarnOfUnsupported(const Field& item, const Extender& extender) {
  if (const Field bind = item["bindVerb"]; IsStated(bind)) {
    const std::string problem = "an extender's bindVerb is not called: pods bind without it";
    // One that manages a resource records its use when it binds, and would take it to be free for later pods.
    extender.managed_resources.empty() || !HasVerb(extender)
        ? bind.Warn(problem)
        : Assume(bind, RunsExtenders, problem,
                 "remove it if the extender's answers do not depend on what it has bound");
  }
  if (IsStated(item["preemptVerb"])) {
    Assume(item["preemptVerb"], RunsKubePreemption,
           "an extender's preemptVerb is not called: victims are chosen without it", "remove it");
  }
  const bool enables_https = item["enableHTTPS"].Boolean().value_or(false);
  if (!IsPlainHttp(extender)) {
    Assume(item["urlPrefix"], RunsKubeScheduler,
           "only extenders at http:// URLs are supported: pods are placed without this one",
           "reach it through a local http:// proxy, or remove it");
  } else if (enables_https || item["tlsConfig"]) {
    item.Warn("an extender's TLS settings have no effect: its URL starts with http://");
  }
}

}  // namespace

std::shared_ptr<const ExtenderConfig> ReadExtenders(const Field& list, SchedulerConfig& scheduler) {
  ExtenderConfig config;
  ManagedResources managed;
  for (const Field& item : list.Items()) {
    Extender extender = ReadExtender(item, managed);
    WarnOfUnsupported(item, extender);
    if (HasVerb(extender) && IsPlainHttp(extender)) config.extenders.push_back(std::move(extender));
  }
  // kube-scheduler replaces each profile's own list, and asks the ignorable extenders last.
  if (!managed.ignored_by_scheduler.empty()) {
    for (SchedulerProfile& profile : scheduler.profiles) profile.ignored_resources = managed.ignored_by_scheduler;
  }
  std::ranges::stable_sort(config.extenders, {}, &Extender::is_ignorable);
  return config.extenders.empty() ? nullptr : std::make_shared<const ExtenderConfig>(std::move(config));
}

}  // namespace fakefleet
