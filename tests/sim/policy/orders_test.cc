#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "tests/sim/control/controllers/manifests.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::array kOrders = {"fifo", "first-fit", "smallest-first", "srtf", "srsf", "las", "las-gpu"};

std::string Fleet(int nodes, int gpus, std::string_view more = "") {
  return ScenarioYaml(
      fmt::format("controlPlane: ideal, pools: [{{name: n, count: {}, resources: {{nvidia.com/gpu: {}}}}}], {}", nodes,
                  gpus, more));
}

std::string Task(std::string_view name, int gpus, int at, int duration, std::string_view spec = "",
                 std::string_view checkpoint = "continuous") {
  return PodYaml(name, fmt::format("nvidia.com/gpu: {}", gpus),
                 fmt::format("fakefleet/submit-at: '{}', fakefleet/duration: '{}', fakefleet/checkpoint: '{}'", at,
                             duration, checkpoint),
                 spec);
}

std::string On(int node) { return fmt::format("nodeSelector: {{kubernetes.io/hostname: n-{}}}", node); }

Outcome RunUnder(std::string_view policy, const std::string& yaml) {
  return RunOf(yaml, {fmt::format("policy={}", policy)});
}

TEST(Orders, FinishJobsWhenTheRulesSay) {
  struct Case {
    const char* name;
    const char* policy;
    std::string yaml;
    const char* job;
    double finished, preemptions;
  };
  const std::string blocked = Fleet(1, 8) + Task("a", 4, 0, 100) + Task("b", 8, 1, 10) + Task("c", 4, 2, 10);
  const std::string wide = Fleet(1, 8) + Task("a", 2, 0, 100) + Task("b", 8, 10, 50);
  const std::string old = Fleet(1, 2) + Task("a", 2, 0, 9000) + Task("b", 2, 10, 100);
  const std::vector<Case> cases = {
      {"the head blocks", "fifo", blocked, "c", 120, 0},
      {"the head is passed", "first-fit", blocked, "c", 12, 0},
      {"smaller displaces", "smallest-first", Fleet(1, 8) + Task("a", 8, 0, 9) + Task("b", 1, 1, 50), "a", 59, 1},
      {"less time wins", "srtf", wide, "b", 60, 1},
      {"less GPU time wins", "srsf", wide, "b", 150, 0},
      {"demoted at 3250 s", "las", old, "b", 3350, 1},
      {"demoted at 3250 GPU-seconds", "las-gpu", old, "b", 1725, 1},
      {"work since the checkpoint is lost", "srtf", Fleet(1, 8) + Task("a", 8, 0, 100, "", "30") + Task("b", 8, 45, 10),
       "a", 125, 1},
      {"one whose room is not needed is spared", "srtf",
       Fleet(1, 8) + Task("last", 1, 0, 900) + Task("a", 7, 0, 500) + Task("b", 4, 1, 10), "last", 900, 1},
      {"and so is one on another node", "srtf",
       Fleet(2, 8) + Task("last", 8, 0, 900, On(0)) + Task("a", 8, 0, 500, On(1)) + Task("b", 8, 1, 10, On(1)), "last",
       900, 1},
      {"nobody is displaced in vain", "srtf",
       Fleet(1, 8) + Task("a", 4, 0, 20) + Task("last", 4, 0, 125) + Task("b", 8, 1, 110), "b", 235, 0},
      {"a pod that names its node stays", "srtf",
       Fleet(1, 8) + Task("a", 8, 0, 100, "nodeName: n-0") + Task("b", 8, 1, 10), "b", 110, 0},
      {"a training job goes whole", "srtf", GpuNodes(2) + MpiJob("j", 2) + Task("b", 1, 2700, 600), "j", 5100, 3},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    const Outcome outcome = RunUnder(c.policy, c.yaml);
    EXPECT_EQ(outcome.Job(c.job).finished, c.finished);
    EXPECT_EQ(outcome.Metric("preemptions"), c.preemptions);
  }
}

TEST(Orders, PassOverAndNameAJobThatNeverFits) {
  for (const char* policy : kOrders) {
    SCOPED_TRACE(policy);
    const Outcome outcome =
        RunUnder(policy, Fleet(1, 8) + Task("a", 1, 0, 50) + Task("huge", 9, 1, 1) + Task("b", 1, 2, 10));
    EXPECT_EQ(outcome.Job("b").finished, 12);
    EXPECT_EQ(outcome.Metric("preemptions"), 0);
    EXPECT_THAT(outcome.result.warnings, Contains(HasSubstr("default/huge")));
  }
}

TEST(Orders, SayThatTheyIgnorePriority) {
  const Outcome outcome = RunUnder("fifo", Fleet(1, 1) + Task("a", 1, 0, 5) + Task("b", 1, 0, 5, "priority: 9"));
  EXPECT_EQ(outcome.Job("b").started, 5);
  EXPECT_THAT(outcome.result.warnings, Contains(HasSubstr("differ in priority")));
}

TEST(Orders, FifoNamesTheJobInTheWay) {
  const Outcome outcome =
      RunUnder("fifo", Fleet(1, 8, "until: 9s") + Task("a", 4, 0, 100) + Task("b", 8, 1, 10) + Task("c", 4, 2, 10));
  EXPECT_EQ(outcome.Pod("c").reason, "BehindInQueue");
  EXPECT_THAT(outcome.Pod("c").message, HasSubstr("default/b"));
}

TEST(Orders, EndlessJobsDoNotTakeTurnsForEver) {
  const std::string yaml = Fleet(1, 1) + PodYaml("a", "nvidia.com/gpu: 1") + PodYaml("b", "nvidia.com/gpu: 1");
  EXPECT_EQ(RunUnder("srtf", yaml).Metric("preemptions"), 0);
  // At 3,250 s of each, a is demoted behind b and b behind a; likewise at 7,200 s.
  EXPECT_EQ(RunUnder("las", yaml).Metric("preemptions"), 4);
}

// Tiresias's rules as they are stated: at each event all the GPUs are handed out afresh.
class Afresh {
 public:
  struct Entry {
    int gpus = 0, at = 0, duration = 0;
    int ran = 0, finished = 0;
    std::size_t queue = 0;
    bool runs = false;
  };

  Afresh(std::string_view policy, int gpus) : policy_(policy), gpus_(gpus) {}

  // The jobs are in order of arrival, and every event must fall on a multiple of `step`.
  void Run(std::vector<Entry>& jobs, int step) {
    auto next = jobs.begin();
    for (int now = 0; next != jobs.end() || !order_.empty(); now += step) {
      bool is_event = std::erase_if(order_, [](const Entry* job) { return job->ran == job->duration; }) > 0;
      for (; next != jobs.end() && next->at == now; ++next, is_event = true) order_.push_back(&*next);
      for (Entry& job : jobs) is_event |= Demote(job);
      if (is_event) HandOut();
      for (Entry* job : order_) {
        job->ran += job->runs ? step : 0;
        job->finished = now + step;
      }
    }
  }

 private:
  bool Demote(Entry& job) {
    constexpr std::array kLimits = {3250, 7200};
    if (!policy_.starts_with("las") || job.queue == 2 || job.ran == job.duration) return false;
    if (job.ran * (policy_ == "las" ? 1 : job.gpus) < kLimits.at(job.queue)) return false;
    ++job.queue;
    std::erase(order_, &job);
    order_.push_back(&job);
    return true;
  }

  [[nodiscard]] int KeyOf(const Entry& job) const {
    if (policy_ == "smallest-first") return job.gpus;
    if (policy_ == "srtf") return job.duration - job.ran;
    if (policy_ == "srsf") return (job.duration - job.ran) * job.gpus;
    if (policy_ == "fifo" || policy_ == "first-fit") return job.runs ? 0 : 1;
    return static_cast<int>(job.queue);
  }

  void HandOut() {
    std::ranges::stable_sort(order_, {}, [this](const Entry* job) { return KeyOf(*job); });
    int free = gpus_;
    for (Entry* job : order_) {
      job->runs = job->gpus <= free;
      if (job->runs) free -= job->gpus;
      if (!job->runs && policy_ == "fifo") free = 0;
    }
    if (policy_.starts_with("las")) std::ranges::stable_partition(order_, &Entry::runs);
  }

  std::string_view policy_;
  int gpus_;
  std::vector<Entry*> order_;
};

// Round times make many ties, and with these sizes las-gpu's limits fall on a step.
constexpr int kStep = 5;

std::vector<Afresh::Entry> RandomJobs(unsigned seed) {
  constexpr std::array kSizes = {1, 1, 2, 2, 5, 10};
  std::mt19937 random(seed);
  const int unit = seed % 2 == 0 ? 650 : 50;
  std::vector<Afresh::Entry> jobs;
  for (int at = 0; jobs.size() < 30; at += unit * static_cast<int>(random() % 3)) {
    const int gpus = kSizes.at(random() % kSizes.size());
    jobs.push_back({.gpus = gpus, .at = at, .duration = unit * static_cast<int>(1 + random() % 16)});
  }
  return jobs;
}

std::string Tasks(const std::vector<Afresh::Entry>& jobs, std::string_view checkpoint) {
  std::string yaml;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    yaml += Task(fmt::format("j{}", i), jobs[i].gpus, jobs[i].at, jobs[i].duration, "", checkpoint);
  }
  return yaml;
}

TEST(Orders, EqualAHandOutAfreshOnOnePool) {
  for (const char* policy : kOrders) {
    for (unsigned seed = 1; seed <= 40; ++seed) {
      std::vector<Afresh::Entry> jobs = RandomJobs(seed);
      const Outcome outcome = RunUnder(policy, Fleet(1, 12) + Tasks(jobs, "continuous"));
      Afresh(policy, 12).Run(jobs, kStep);
      for (std::size_t i = 0; i < jobs.size(); ++i) {
        ASSERT_EQ(outcome.Job(fmt::format("j{}", i)).finished, jobs[i].finished)
            << policy << ", seed " << seed << ", job " << i;
      }
    }
  }
}

TEST(Orders, CompleteEveryJobThoughPreemptionLosesWork) {
  for (const char* policy : kOrders) {
    for (unsigned seed = 1; seed <= 6; ++seed) {
      const Outcome outcome = RunUnder(policy, Fleet(3, 10) + Tasks(RandomJobs(seed), "1d"));
      EXPECT_EQ(outcome.Metric("jobs_completed"), 30) << policy << ", seed " << seed;
    }
  }
}

}  // namespace
}  // namespace fakefleet
