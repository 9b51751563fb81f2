#include "reports/render/runtime_classes.h"

#include <algorithm>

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
