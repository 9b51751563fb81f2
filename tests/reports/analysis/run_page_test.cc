#include <gmock/gmock.h>
#include <unistd.h>

#include "reports/analysis/pages.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/terminal.h"

namespace fakefleet {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

SimTime At(double seconds) { return {FromSeconds(seconds)}; }

// A run of 120 seconds, so that each column of the map is one second.
class RunCharts : public testing::Test {
 protected:
  ~RunCharts() override { unlink(store_.path().c_str()); }

  // Nodes of 8 GPUs, and jobs of 4 whose pods take either 4 or 2.
  void Describe(std::uint32_t nodes) {
    writer_.Record(NodeSeriesRecord{.count = nodes, .name = "n", .numbered = true, .gpus_each = kWholeCard * 8});
    writer_.Record(JobSeriesRecord{.name = "j", .numbered = true, .gpus = kWholeCard * 4});
    writer_.Record(PodSeriesRecord{});
    writer_.Record(DeviceSetRecord{.devices = {{.resource = "nvidia.com/gpu", .device = "0", .card = "GPU-0"},
                                               {.resource = "nvidia.com/gpu", .device = "1", .card = "GPU-1"},
                                               {.resource = "rdma/ib", .device = "0", .card = "mlx5_0"}}});
  }
  void AddPod(std::uint32_t node, SimTime from, SimTime to, bool is_whole_job = true) {
    writer_.Record(PodRecord{
        .node = NodeId{node}, .is_whole_job = is_whole_job, .devices = DeviceSetId{}, .bound = from, .finished = to});
  }
  void AddJob(const JobRecord& job) { writer_.Record(job); }

  page::Chart ChartOf(page::Section (*section)(const StoreReader&, const StoredRun&)) {
    writer_.Commit({}, {.metrics = {{Metric::kSimulated, 120}}});
    const StoreReader reader(store_.path());
    return std::get<page::Chart>(section(reader, reader.Runs().at(0)).blocks.at(0));
  }

 private:
  Store store_{testing::TempDir() + "run-charts-" + std::to_string(getpid()) + ".db"};
  RunWriter writer_{store_};
};

TEST_F(RunCharts, MapShowsWhatEachNodeHeldAtEachInstant) {
  Describe(3);
  AddPod(0, At(0), kNever);
  AddPod(0, At(10.5), At(12.5));
  AddPod(1, At(0), kNever, /*is_whole_job=*/false);
  const auto map = std::get<page::HeatMap>(ChartOf(NodeMapSection).data);
  ASSERT_THAT(map.rows, ElementsAre("n-0", "n-1", "n-2"));
  EXPECT_THAT(std::span(map.values[0]).subspan(9, 4), ElementsAre(0.5, 1, 1, 0.5));
  EXPECT_THAT(map.values[1], Each(0.25));
  EXPECT_THAT(map.values[2], Each(0));
}

TEST_F(RunCharts, MapOfALargeClusterKeepsSingleNodes) {
  Describe(5000);
  for (std::uint32_t pod = 0; pod < 1001; ++pod) AddPod(pod / 2, At(0), kNever);
  const page::Chart chart = ChartOf(NodeMapSection);
  const auto& map = std::get<page::HeatMap>(chart.data);
  ASSERT_THAT(map.rows, SizeIs(80));
  EXPECT_THAT(map.values.front(), Each(1));
  EXPECT_THAT(map.values.back(), Each(0.5));
  EXPECT_THAT(chart.caption, AllOf(HasSubstr("80 of 501"), HasSubstr("4,499 GPU nodes never used")));
}

TEST_F(RunCharts, SlowdownIsGroupedByNodesAndRacks) {
  Describe(4);
  AddJob({.nodes = 3, .racks = 1, .throughput = 9, .slowdown = 1});
  AddJob({.nodes = 4, .racks = 1, .throughput = 9, .slowdown = 2});
  AddJob({.nodes = 4, .racks = 2, .throughput = 9, .slowdown = 3});
  AddJob({.nodes = 1, .racks = 1});
  const auto dots = std::get<page::Dots>(ChartOf(PlacementSection).data);
  ASSERT_THAT(dots.rows, SizeIs(2));
  EXPECT_EQ(dots.rows[0].name, "3-4 nodes, 1 rack");
  EXPECT_EQ(dots.rows[0].value, 1.5);
  EXPECT_EQ(dots.rows[1].name, "4 nodes, 2 racks");
}

TEST(WaitsBySize, JoinsManySizesUpToPowersOfTwo) {
  JobOutcomes outcomes;
  for (std::uint32_t gpus = 0; gpus <= 16; ++gpus) {
    outcomes.kinds.push_back({.gpus = static_cast<double>(gpus)});
    outcomes.jobs.push_back({.kind = gpus, .started = true, .wait_s = gpus * 10.0});
  }
  const std::vector<SizeWaits> sizes = WaitsBySize(outcomes);
  std::vector<std::string> names(sizes.size());
  std::ranges::transform(sizes, names.begin(), [](const SizeWaits& size) { return size.group.name; });
  ASSERT_THAT(names, ElementsAre("no GPU", "1 GPU", "2 GPUs", "3-4 GPUs", "5-8 GPUs", "9-16 GPUs"));
  EXPECT_EQ(sizes.back().p25_s, 100);  // The second of eight.
  EXPECT_EQ(sizes.back().p75_s, 140);
}

TEST(RunFindings, NameOverloadWhoWaitsAndTheLargestWaste) {
  const StoredRun run{.result = {.metrics = {{Metric::kSustainedLoad, 1.5},
                                             {Metric::kGpuHoursTotal, 100},
                                             {Metric::kGpuHoursUseful, 30},
                                             {Metric::kGpuHoursNoDemand, 45},
                                             {Metric::kGpuHoursLost, 20},
                                             {Metric::kGpuHoursHeld, 5}}}};
  const std::vector<SizeWaits> sizes{{.group = {.name = "1 GPU", .metrics = {{Metric::kWaitMean, 60}}}},
                                     {.group = {.name = "8 GPUs", .metrics = {{Metric::kWaitMean, 7200}}}}};
  EXPECT_THAT(
      RunFindings(run, sizes, [](std::string_view) { return WasteEvidence{}; }),
      AllOf(Contains(HasSubstr("overloaded: jobs ask for 150%")), Contains(HasSubstr("8 GPUs waited longest: 2h")),
            Contains(AllOf(HasSubstr("at 20%, is \"lost\""), HasSubstr("checkpoints")))));
}

TEST(HoursChart, ShowsMeansOverRuns) {
  const StoredRun low{.result = {.metrics = {{Metric::kGpuHoursUseful, 10}}}};
  const StoredRun high{.result = {.metrics = {{Metric::kGpuHoursUseful, 30}}}};
  const std::vector<NamedRuns> cases{{"a", {&low, &high}}, {"b", {}}};
  const auto bars = std::get<page::StackedBars>(HoursChart(cases).data);
  EXPECT_THAT(bars.series.at(0).values, ElementsAre(20, 0));
}

TEST(Csv, KeepsNamesAsText) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"plain", "plain"},     {"", ""},          {"-1.5", "-1.5"},    {"=A1", "'=A1"},
      {" @x", "' @x"},        {"-inf", "'-inf"}, {"a,b", R"("a,b")"}, {"a;=b", R"("a;=b")"},
      {R"(a"b)", R"("a""b")"}};
  for (const auto& [text, cell] : cases) EXPECT_EQ(CsvCell(text), cell);
}

TEST(Csv, HasAColumnForEachVariedPath) {
  const std::vector<StoredRun> runs{
      {.id = 1,
       .info = {.seed = 7, .sweep = SweepPlace{.arm = "+a", .point = {{"pools.a.count", "4"}}}},
       .result = {.metrics = {{Metric::kNodes, 4}}}},
      {.id = 2}};
  EXPECT_THAT(RunsCsv(runs), AllOf(StartsWith("run_id,scenario,policy,arm,pools.a.count,seed,nodes,"),
                                   HasSubstr("\n1,,,'+a,4,7,4,"), HasSubstr("\n2,,,,,0,,")));
}

}  // namespace
}  // namespace fakefleet
