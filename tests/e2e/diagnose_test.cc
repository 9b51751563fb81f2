#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;
using testing::Not;

class Diagnosing : public ProgramTest {
 protected:
  // One node, and pods that each wait for a cause of their own.
  void WriteCauses(int causes, std::string_view message = "") const {
    std::string dump =
        "{apiVersion: v1, kind: Node, metadata: {name: node}, status: {allocatable: {pods: 110, nvidia.com/gpu: 8}}}\n";
    for (int pod = 0; pod < causes; ++pod) {
      dump += fmt::format(R"(---
{{apiVersion: v1, kind: Pod, metadata: {{name: p{0}, uid: u{0}}},
 spec: {{nodeSelector: {{pool: p{0}}}, containers: [{{name: c, image: x, resources: {{limits: {{nvidia.com/gpu: 1}}}}}}]}},
 status: {{phase: Pending, conditions: [{{type: PodScheduled, status: "False", message: "{1}"}}]}}}}
)",
                          pod, message);
    }
    Write("dump.yaml", dump);
  }
};

TEST_F(Diagnosing, KeepsItsTextShortAndItsJsonWhole) {
  WriteCauses(60);
  const std::string text = Output({"diagnose", "dump.yaml"});
  EXPECT_THAT(text, HasSubstr("60 pods are Pending"));
  EXPECT_LT(std::ranges::count(text, '\n'), 80);
  const auto json = nlohmann::json::parse(Output({"diagnose", "dump.yaml", "--json"}));
  EXPECT_EQ(json["pending"].size(), 60U);
  EXPECT_EQ(json["groups"].size(), 60U);
  EXPECT_EQ(json["gpus"]["stranded"], 8);
  EXPECT_THAT(Files(), testing::ElementsAre("dump.yaml"));
}

TEST_F(Diagnosing, KeepsTheClustersMessageAsText) {
  WriteCauses(1, R"(0/1 nodes are available: 1 <script>\e[2J.)");
  EXPECT_THAT(Output({"diagnose", "dump.yaml", "--report", "idle.html"}), HasSubstr(R"(<script>\x1b[2J)"));
  EXPECT_THAT(Read("idle.html"), HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(Read("idle.html"), Not(HasSubstr("1 <script>")));
}

TEST_F(Diagnosing, ReplacesOnlyItsOwnReports) {
  WriteCauses(0);
  for (const char* report : {"idle.md", "idle.md", "idle.html", "idle.html"}) {
    EXPECT_THAT(Output({"diagnose", "dump.yaml", "--report", report}), HasSubstr("No pod is Pending"));
  }
  Write("notes.md", "mine");
  for (const char* report : {"notes.md", "idle.csv"}) {
    EXPECT_EQ(Call({"diagnose", "dump.yaml", "--report", report}).status, 2);
  }
  EXPECT_EQ(Read("notes.md"), "mine");
}

}  // namespace
}  // namespace fakefleet
