#include "reports/render/classes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace fakefleet {
namespace {

using Json = nlohmann::json;

// A class that the input lacks is made up to fit the first pod that names it.
Json ClassObject(const Scenario& scenario, const std::string& name, const Json& spec) {
  Json object{{"apiVersion", "node.k8s.io/v1"}, {"kind", "RuntimeClass"}};
  object["metadata"]["name"] = name;
  if (const auto found = scenario.runtime_classes.find(name); found != scenario.runtime_classes.end()) {
    const Json written = Json::parse(found->second);
    for (const auto& [key, value] : written.items()) {
      if (!value.is_null()) object[key] = value;
    }
    return object;
  }
  std::string handler = name;
  std::ranges::replace(handler, '.', '-');  // A handler is a DNS label.
  object["handler"] = handler;
  if (const Json overhead = spec.value("overhead", Json{}); !overhead.empty())
    object["overhead"]["podFixed"] = overhead;
  return object;
}

}  // namespace

std::string NeededPriorityClasses::ClassFor(const std::string& stated, PodPriority priority) {
  if (priority.value == 2'000'000'000) return "system-cluster-critical";
  if (priority.value == 2'000'001'000) return "system-node-critical";
  const bool usable = !stated.empty() && !stated.starts_with("system-");
  if (usable && needed_.try_emplace(stated, priority).first->second == priority) return stated;
  if (priority == PodPriority{}) return "";
  std::string name = fmt::format("fakefleet-priority{}-{}{}", priority.value < 0 ? "-minus" : "",
                                 std::abs(std::int64_t{priority.value}), priority.may_preempt ? "" : "-nonpreempting");
  needed_.try_emplace(name, priority);
  return name;
}

void AdmitToRuntimeClass(const Scenario& scenario, Json& spec, NeededRuntimeClasses& needed) {
  const Json stated = spec.value("runtimeClassName", Json{});
  const std::string name = stated.is_string() ? stated.get<std::string>() : "";
  if (name.empty()) return;
  Json given = needed.try_emplace(name, ClassObject(scenario, name, spec)).first->second;

  if (const Json& overhead = given["overhead"]["podFixed"]; !overhead.empty()) spec.emplace("overhead", overhead);
  for (const auto& [key, value] : given["scheduling"]["nodeSelector"].items()) spec["nodeSelector"].emplace(key, value);
  for (const Json& toleration : given["scheduling"]["tolerations"]) {
    Json& own = spec["tolerations"];
    if (std::find(own.begin(), own.end(), toleration) == own.end()) own.push_back(toleration);
  }
}

}  // namespace fakefleet
