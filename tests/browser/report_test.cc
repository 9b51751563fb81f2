#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/browser/browser.h"
#include "tests/e2e/harness.h"

namespace fakefleet {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kBusy = R"(apiVersion: fakefleet/v1
kind: Scenario
metadata: {name: busy}
spec:
  pools:
  - {name: gpu, count: 4, cpu: 32, memory: 128Gi, resources: {nvidia.com/gpu: 4}}
  workloads:
  - name: small
    count: 60
    arrival: {every: 2m}
    duration: 25m
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers: [{name: main, image: app, resources: {limits: {cpu: 1, nvidia.com/gpu: 1}}}]
  - name: large
    count: 12
    arrival: {every: 10m}
    duration: 20m
    template:
      apiVersion: v1
      kind: Pod
      spec:
        containers: [{name: main, image: app, resources: {limits: {cpu: 1, nvidia.com/gpu: 4}}}]
)";

// For each chart, its size and how many of its shapes take up room.
constexpr const char* kCharts = R"js([...document.querySelectorAll('figure .plot > svg')].map(svg => ({
  id: svg.closest('figure').id, width: svg.getBoundingClientRect().width, height: svg.getBoundingClientRect().height,
  shapes: [...svg.querySelectorAll('.bar, .line, .dot, .heat path')]
      .filter(shape => shape.getBoundingClientRect().width > 0).length})))js";

constexpr const char* kUnreadableLabels = R"js([...document.querySelectorAll('.plot text')].filter(text => {
  const box = text.getBoundingClientRect();
  return box.width > 0 && (box.height < 10 || box.left < 0 || box.right > innerWidth);
}).map(text => text.textContent))js";

class ReportTest : public ProgramTest {
 protected:
  void SetUp() override {
    const std::optional<std::string> chromium = FindChromium();
    if (!chromium) GTEST_SKIP() << "Chromium is not on PATH";
    browser_.emplace(*chromium, folder() + "/profile");
    Write("busy.yaml", kBusy);
  }

  Browser& browser() { return *browser_; }

  void OpenReportOf(Words command) {
    command.insert(command.end(), {"--report", "report.html"});
    const Outcome outcome = Call(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    browser().Open(folder() + "/report.html");
  }

  void ExpectSoundPage(std::size_t least_charts) {
    for (const Browser::View view : {Browser::View{}, {.width = 375, .dark = true}, {.width = 680, .print = true}}) {
      SCOPED_TRACE(view.width);
      browser().Show(view);
      const json charts = browser().Evaluate(kCharts);
      EXPECT_GE(charts.size(), least_charts);
      for (const json& chart : charts) {
        EXPECT_TRUE(chart["width"] > view.width / 2 && chart["height"] > 60 && chart["shapes"] > 0) << chart;
      }
      EXPECT_EQ(browser().Evaluate(kUnreadableLabels).dump(), "[]");
      EXPECT_LE(browser().Evaluate("document.documentElement.scrollWidth").get<int>(), view.width);
      EXPECT_EQ(browser().Evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)",
                view.dark);
    }
    EXPECT_GT(browser().Evaluate("document.querySelectorAll('.findings li').length").get<int>(), 0);
    EXPECT_THAT(browser().messages(), IsEmpty());
    EXPECT_THAT(browser().requests(), IsEmpty());
  }

  // Each headline figure that names a metric is its mean over the runs that `choice(label)` selects.
  void ExpectFiguresOfDatabase(const std::function<std::string(const std::string&)>& choice) {
    int compared = 0;
    for (const json& figure : browser().Evaluate(R"js([...document.querySelectorAll('.figures dd[data-value]')].map(
        dd => ({name: dd.dataset.name, value: Number(dd.dataset.value), label: dd.previousSibling.textContent})))js")) {
      const Words mean = Rows(
          fmt::format("SELECT avg(value) FROM metrics JOIN runs USING (run_id) WHERE name = '{}' AND {} GROUP BY name",
                      figure["name"].get<std::string>(), choice(figure["label"])));
      if (mean.empty()) continue;
      EXPECT_TRUE(Near(figure["value"], mean[0])) << figure << " against " << mean[0];
      ++compared;
    }
    EXPECT_GE(compared, 3);
  }

  // Each number that the query gives is in some table.
  void ExpectInTables(const std::string& query) {
    const std::vector<double> cells =
        browser().Evaluate("[...document.querySelectorAll('td[data-value]')].map(td => Number(td.dataset.value))");
    const Words numbers = Rows(query);
    EXPECT_GE(numbers.size(), 2U);
    for (const std::string& number : numbers) {
      EXPECT_TRUE(std::ranges::any_of(cells, [&](double cell) { return Near(cell, number); })) << number;
    }
  }

 private:
  // SQLite prints 15 digits.
  static bool Near(double shown, const std::string& stored) {
    return std::abs(shown - std::stod(stored)) <= 1e-12 * std::abs(shown);
  }

  std::optional<Browser> browser_;
};

TEST_F(ReportTest, OfARun) {
  ASSERT_NO_FATAL_FAILURE(OpenReportOf({"run", "busy.yaml"}));
  ExpectSoundPage(4);
  ExpectFiguresOfDatabase([](const std::string&) { return "true"; });
}

TEST_F(ReportTest, OfAComparison) {
  ASSERT_NO_FATAL_FAILURE(
      OpenReportOf({"compare", "busy.yaml", "--policy", "kube-default,gang+binpack", "--seeds", "3"}));
  ExpectSoundPage(3);
  ExpectFiguresOfDatabase([](const std::string& label) { return fmt::format("'{}' LIKE '%, ' || policy", label); });
  ExpectInTables("SELECT avg(value) FROM metrics JOIN runs USING (run_id) WHERE name = 'wait_mean_s' GROUP BY policy");
}

TEST_F(ReportTest, OfScaling) {
  ASSERT_NO_FATAL_FAILURE(OpenReportOf({"scale", "busy.yaml", "--vary", "pools.gpu.count=2,4,8", "--seeds", "2"}));
  ExpectSoundPage(3);
  ExpectInTables(
      "SELECT avg(value) FROM metrics JOIN runs USING (run_id) WHERE name = 'wait_p95_s' "
      "GROUP BY json_remove(parameters, '$.seed')");
}

TEST_F(ReportTest, KeepsANameThatLooksLikeMarkupAsText) {
  const std::string name = R"(</title></svg><img src="x.png"><script>console.log(1)</script>&amp;)";
  std::string scenario(kBusy);
  Write("odd.yaml", scenario.replace(scenario.find("busy"), 4, "'" + name + "'"));
  Write("more.yaml", "pools: [{name: gpu, count: 6}]\n");
  const std::string variant = R"(<b>"bold"</b></text><img>)";
  ASSERT_NO_FATAL_FAILURE(OpenReportOf({"compare", "odd.yaml", "--variant", variant + "=more.yaml", "--seeds", "2"}));
  ExpectSoundPage(3);
  EXPECT_EQ(browser().Evaluate("document.querySelectorAll('img, script, b').length").get<int>(), 0);
  const std::string text = browser().Evaluate("document.body.innerText");
  EXPECT_THAT(text, HasSubstr(name));
  EXPECT_THAT(text, HasSubstr(variant));
}

// Without this, the empty lists above might only mean that nothing was listening.
TEST_F(ReportTest, BrowserNoticesMessagesAndRequests) {
  Write("noisy.html", R"(<!DOCTYPE html><img src="absent.png"><script>console.error("oh dear")</script>)");
  browser().Open(folder() + "/noisy.html");
  EXPECT_THAT(browser().messages(), testing::Contains(HasSubstr("oh dear")));
  EXPECT_THAT(browser().requests(), testing::Contains(HasSubstr("absent.png")));
}

}  // namespace
}  // namespace fakefleet
