#include "scenarios/load.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace fakefleet {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Names = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

std::string PodNamed(std::string_view name) {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{name: {}}}, spec: {{containers: [{{name: c, image: i}}]}}}}\n", name);
}

std::string ScenarioWith(std::string_view spec) {
  return fmt::format("{{apiVersion: fakefleet/v1, kind: Scenario, spec: {{{}}}}}\n", spec);
}

// Writes the files to a new folder and loads the inputs from it.
LoadedScenario LoadFiles(const Files& files, const Names& inputs, const Names& overlays = {},
                         const Names& settings = {}) {
  struct Folder {
    std::string path = ::testing::TempDir() + "fakefleet-load-XXXXXX";
    ~Folder() {
      std::error_code ignored;
      std::filesystem::remove_all(path, ignored);
    }
  } folder;
  if (mkdtemp(folder.path.data()) == nullptr) throw std::runtime_error("no temporary folder");
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = folder.path + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  LoadOptions options{.settings = settings};
  for (const std::string& overlay : overlays) options.overlays.push_back(folder.path + "/" + overlay);
  for (const std::string& input : inputs) options.inputs.push_back(folder.path + "/" + input);
  return Load(options);
}

TEST(Load, MergesAnOverlayBeforeTheSettings) {
  struct Case {
    std::string overlay;
    Names settings, pools;
  };
  const std::string base =
      ScenarioWith("pools: [{name: a, count: 1, cpu: 8, memory: 8Gi}, {name: b, count: 2, cpu: 8, memory: 8Gi}]");
  const std::vector<Case> cases = {
      {"pools: [{name: b, count: 5}]", {}, {"a 1", "b 5"}},
      {ScenarioWith("pools: [{name: c, count: 3, cpu: 8, memory: 8Gi}]"), {}, {"a 1", "b 2", "c 3"}},
      {"spec: {pools: [{name: a, count: 5}]}", {"pools.a.count=9"}, {"a 9", "b 2"}},
      {"pools: []", {}, {}},
  };
  for (const Case& c : cases) {
    const LoadedScenario loaded =
        LoadFiles({{"s.yaml", base}, {"v.yaml", c.overlay}}, {"s.yaml"}, {"v.yaml"}, c.settings);
    Names pools;
    for (const NodeGroup& pool : loaded.scenario.node_groups)
      pools.push_back(fmt::format("{} {}", pool.name, pool.count));
    EXPECT_EQ(pools, c.pools) << c.overlay;
  }
}

TEST(Load, AnOverlayKeepsItsOwnFolderAndLines) {
  const Files files{{"s.yaml", ScenarioWith("seed: 1")},
                    {"v/good.yaml", "include: [p.yaml]"},
                    {"v/p.yaml", PodNamed("p")},
                    {"v/bad.yaml", "seed: 2\nuntil: soon"}};
  EXPECT_EQ(LoadFiles(files, {"s.yaml"}, {"v/good.yaml"}).scenario.workloads.size(), 1);
  EXPECT_THAT([&] { LoadFiles(files, {"s.yaml"}, {"v/bad.yaml"}, {"seed=3"}); },
              ::testing::ThrowsMessage<BadInput>(HasSubstr("v/bad.yaml:2: spec.until")));
}

TEST(Load, AnOverlaysObjectsReplaceTheirNamesakes) {
  const std::string config = "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration}\n---\n";
  const Files files{{"s.yaml", config + PodNamed("a")}, {"v.yaml", config + PodNamed("a") + "---\n" + PodNamed("b")}};
  EXPECT_EQ(LoadFiles(files, {"s.yaml"}, {"v.yaml"}).scenario.workloads.size(), 2);
}

TEST(Load, KeepsInputOrderAndReadsEachFileOnce) {
  struct Case {
    const char* name;
    Files files;
    Names inputs, workloads;
  };
  const std::string own = "workloads: [{name: own, template: a.yaml}]";
  const std::vector<Case> cases = {
      {"a folder",
       {{"b/c.yml", PodNamed("c")}, {"a.yaml", PodNamed("a")}, {"d.txt", "x"}, {".git/e.yaml", "x"}},
       {"."},
       {"a", "c"}},
      {"as given", {{"a.yaml", PodNamed("a")}, {"b.txt", PodNamed("b")}}, {"b.txt", "a.yaml", "./a.yaml"}, {"b", "a"}},
      {"included from its folder",
       {{"d/s.yaml", ScenarioWith("include: [../a.yaml]")}, {"a.yaml", PodNamed("a")}},
       {"d/s.yaml"},
       {"a"}},
      {"by folder and by include",
       {{"s.yaml", ScenarioWith("include: [a.yaml, .]")}, {"a.yaml", PodNamed("a")}},
       {"."},
       {"a"}},
      {"a template is no workload",
       {{"a.yaml", PodNamed("a")}, {"b.yaml", PodNamed("b")}, {"s.yaml", ScenarioWith(own)}, {"z.yaml", PodNamed("z")}},
       {"."},
       {"b", "own", "z"}},
      {"nor if included",
       {{"a.yaml", PodNamed("a")}, {"s.yaml", ScenarioWith("include: [.], " + own)}},
       {"s.yaml"},
       {"own"}},
      {"only unmodelled kinds",
       {{"a.yaml", "{apiVersion: a.io/v1, kind: Widget, metadata: {name: w}}"}},
       {"a.yaml"},
       {}},
  };
  for (const Case& c : cases) {
    Names workloads;
    const LoadedScenario loaded = LoadFiles(c.files, c.inputs);
    for (const Workload& workload : loaded.scenario.workloads) workloads.push_back(workload.name);
    EXPECT_EQ(workloads, c.workloads) << c.name;
  }
}

TEST(Load, RefusesInputThatCannotBeMeant) {
  const std::string own = ScenarioWith("workloads: [{name: own, count: 2, template: t.yaml}]");
  const std::string node = "{apiVersion: v1, kind: Node, metadata: {name: p-1}}\n";
  const std::vector<std::pair<Files, std::string>> cases = {
      {{}, "s.yaml: no such file"},
      {{{"s.yaml", "# nothing\n"}}, "s.yaml: the input holds no objects"},
      {{{"s.yaml", ScenarioWith("include: [s.yaml]")}}, "s.yaml:1: spec.include[0]: the file includes itself"},
      {{{"s.yaml", ScenarioWith("include: [t.yaml]")}}, "s.yaml:1: spec.include[0]: no such file"},
      {{{"s.yaml", ScenarioWith("include: [t.yaml]")}, {"t.yaml", ScenarioWith("include: [s.yaml]")}},
       "t.yaml:1: a second Scenario"},
      {{{"s.yaml", own}, {"t.yaml", PodNamed("a") + "---\n" + PodNamed("b")}}, "holds 2 objects"},
      {{{"s.yaml", own + "---\n" + PodNamed("own-1")}, {"t.yaml", PodNamed("a")}},
       "its copy \"own-1\" has the name of another Pod"},
      {{{"s.yaml", ScenarioWith("pools: [{name: p, count: 2}]") + "---\n" + node}}, "p-1"},
  };
  for (const auto& c : cases) {
    const auto load = [&c] { LoadFiles(c.first, {"s.yaml"}); };
    EXPECT_THAT(load, ::testing::ThrowsMessage<BadInput>(HasSubstr(c.second)));
  }
}

TEST(Load, ListsAllMistakesByFileAndLine) {
  Names places;
  try {
    LoadFiles({{"z.yaml", ScenarioWith("\n pools: 1,\n seed: x")}, {"a.yaml", "a: ]"}}, {"z.yaml", "a.yaml"});
  } catch (const BadInput& bad) {
    for (const InputError& error : bad.errors())
      places.push_back(fmt::format("{}:{}", error.file.substr(error.file.rfind('/') + 1), error.line));
  }
  EXPECT_THAT(places, ElementsAre("z.yaml:2", "z.yaml:3", "a.yaml:1"));
}

TEST(Load, DigestsContentButNotNames) {
  const std::string digest = LoadFiles({{"a.yaml", PodNamed("a")}}, {"."}).digest;
  EXPECT_EQ(LoadFiles({{"b.yaml", PodNamed("a")}}, {"b.yaml"}).digest, digest);
  EXPECT_NE(LoadFiles({{"a.yaml", PodNamed("b")}}, {"."}).digest, digest);
}

}  // namespace
}  // namespace fakefleet
