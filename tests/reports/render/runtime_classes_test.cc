
#include <gtest/gtest.h>

#include "reports/render/classes.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;

TEST(RenderedRuntimeClasses, AreWrittenIntoThePodOnce) {
  Scenario scenario;
  scenario.runtime_classes["vm"] = R"({"handler": "kata", "overhead": {"podFixed": {"cpu": "1"}},
      "scheduling": {"nodeSelector": {"a": "b"}, "tolerations": [{"key": "t"}]}})";
  NeededRuntimeClasses needed;
  Json spec{{"runtimeClassName", "vm"}};
  AdmitToRuntimeClass(scenario, spec, needed);
  AdmitToRuntimeClass(scenario, spec, needed);
  EXPECT_EQ(spec, Json::parse(R"({"runtimeClassName": "vm", "overhead": {"cpu": "1"}, "nodeSelector": {"a": "b"},
      "tolerations": [{"key": "t"}]})"));
  EXPECT_EQ(needed.at("vm").at("handler"), "kata");
}

TEST(RenderedRuntimeClasses, AMissingOneIsMadeToFitThePod) {
  NeededRuntimeClasses needed;
  Json spec = Json::parse(R"({"runtimeClassName": "a.b", "overhead": {"cpu": "1"}})");
  AdmitToRuntimeClass({}, spec, needed);
  EXPECT_EQ(needed.at("a.b"), Json::parse(R"({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass",
      "metadata": {"name": "a.b"}, "handler": "a-b", "overhead": {"podFixed": {"cpu": "1"}}})"));
}

}  // namespace
}  // namespace fakefleet
