#include "tests/sim/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "scenarios/load.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

std::optional<double> SecondsIfAny(SimTime time) {
  return time == kNever ? std::nullopt : std::optional{Seconds(time)};
}

class NamingRecorder : public Recorder {
 public:
  explicit NamingRecorder(Outcome& outcome) : outcome_(outcome) {}

  void Record(const NodeSeriesRecord& nodes) override {
    for (std::uint32_t i = 0; i < nodes.count; ++i) {
      nodes_.Reach(IdAt<NodeId>(Index(nodes.first) + i)) =
          nodes.numbered ? fmt::format("{}-{}", nodes.name, i) : nodes.name;
    }
  }
  void Record(const JobSeriesRecord& jobs) override { jobs_.Reach(jobs.id) = jobs; }
  void Record(const JobNameRecord& name) override { own_names_[{name.series, name.copy}] = name.name; }
  void Record(const PodSeriesRecord& pods) override { pods_.Reach(pods.id) = pods; }
  void Record(const DeviceSetRecord& devices) override { devices_.Reach(devices.id) = devices; }
  void Record(const MessageRecord& message) override { messages_.Reach(message.id) = message; }
  void Record(const EventRecord& event) override { outcome_.events.push_back(event); }
  void Record(const SampleRecord& sample) override { outcome_.samples.push_back(sample); }

  void Record(const PodRecord& pod) override {
    const PodSeriesRecord& series = pods_[pod.series];
    PodRow row{.name = series.own_name,
               .job = JobName(series.job_series, pod.copy),
               .node = pod.node == kNo<NodeId> ? "" : nodes_[pod.node],
               .phase = pod.phase,
               .submitted = Seconds(pod.submitted),
               .bound = SecondsIfAny(pod.bound),
               .finished = SecondsIfAny(pod.finished)};
    if (row.name.empty()) row.name = row.job + series.suffix + (series.indexed ? fmt::format("-{}", pod.replica) : "");
    if (pod.message != kNo<MessageId>) {
      row.reason = messages_[pod.message].reason;
      row.message = messages_[pod.message].message;
    }
    if (pod.devices != kNo<DeviceSetId>) row.devices = devices_[pod.devices].devices;
    outcome_.pods.push_back(row);
    if (!pod.is_whole_job) return;
    Record(JobRecord{.series = series.job_series,
                     .copy = pod.copy,
                     .state = pod.phase,
                     .submitted = pod.submitted,
                     .started = pod.bound,
                     .finished = pod.finished,
                     .wait = pod.wait});
  }

  void Record(const JobRecord& job) override {
    outcome_.jobs.push_back({.name = JobName(job.series, job.copy),
                             .state = job.state,
                             .submitted = Seconds(job.submitted),
                             .started = SecondsIfAny(job.started),
                             .finished = SecondsIfAny(job.finished),
                             .record = job});
  }

 private:
  [[nodiscard]] std::string JobName(JobSeriesId id, std::uint32_t copy) const {
    if (const auto own = own_names_.find({id, copy}); own != own_names_.end()) return own->second;
    return jobs_[id].numbered ? fmt::format("{}-{}", jobs_[id].name, copy) : jobs_[id].name;
  }

  Outcome& outcome_;
  IdVector<NodeId, std::string> nodes_;
  IdVector<JobSeriesId, JobSeriesRecord> jobs_;
  std::map<std::pair<JobSeriesId, std::uint32_t>, std::string> own_names_;
  IdVector<PodSeriesId, PodSeriesRecord> pods_;
  IdVector<DeviceSetId, DeviceSetRecord> devices_;
  IdVector<MessageId, MessageRecord> messages_;
};

template <typename Row>
const Row& LastNamed(const std::vector<Row>& rows, std::string_view name) {
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const Row& row) { return row.name == name; });
  if (found == rows.rend()) throw std::out_of_range(fmt::format("no row is named {}", name));
  return *found;
}

}  // namespace

const PodRow& Outcome::Pod(std::string_view name) const { return LastNamed(pods, name); }
const JobRow& Outcome::Job(std::string_view name) const { return LastNamed(jobs, name); }

Scenario ScenarioOf(std::string_view yaml, const Settings& settings) {
  std::istringstream text{std::string(yaml)};
  return Load({.inputs = {"-"}, .standard_input = &text, .settings = settings}).scenario;
}

Outcome RunOf(const Scenario& scenario, const RunOptions& options) {
  Outcome outcome;
  NamingRecorder recorder(outcome);
  outcome.result = Simulate(scenario, options, recorder);
  return outcome;
}

Outcome RunOf(std::string_view yaml, const Settings& settings) { return RunOf(ScenarioOf(yaml, settings)); }

std::string ScenarioYaml(std::string_view spec) {
  return fmt::format("apiVersion: fakefleet/v1\nkind: Scenario\nmetadata: {{name: test}}\nspec: {{{}}}\n---\n", spec);
}

std::string PodYaml(std::string_view name, std::string_view limits, std::string_view annotations,
                    std::string_view spec) {
  return fmt::format(
      "apiVersion: v1\nkind: Pod\nmetadata: {{name: {}, annotations: {{{}}}}}\n"
      "spec: {{containers: [{{name: main, image: app, resources: {{limits: {{{}}}}}}}], {}}}\n---\n",
      name, annotations, limits, spec);
}

}  // namespace fakefleet
