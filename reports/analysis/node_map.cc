#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>
#include <utility>

#include "models/hardware/gpu_vendors.h"
#include "reports/analysis/run_charts.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostRows = 80;
constexpr std::size_t kColumns = 120;

struct PodGpus {
  NodeId node{};
  double gpus = 0;
  SimTime from{}, to{};
};

// Turns pods into the GPUs that they held, without keeping any of them.
class PodGpusReader final : public NullRecorder {
 public:
  explicit PodGpusReader(std::function<void(const PodGpus&)> take) : take_(std::move(take)) {}

  using NullRecorder::Record;
  void Record(const NodeSeriesRecord& nodes) override {
    if (nodes.gpus_each > GpuShare{}) gpu_nodes_.push_back(nodes);
  }
  void Record(const JobSeriesRecord& jobs) override { job_gpus_.Reach(jobs.id) = Cards(jobs.gpus); }
  void Record(const PodSeriesRecord& pods) override { gpus_of_job_.Reach(pods.id) = job_gpus_.Reach(pods.job_series); }
  void Record(const DeviceSetRecord& set) override {
    std::set<std::string_view> cards;
    for (const DeviceRecord& device : set.devices) {
      if (IsGpuCard(device.card)) cards.insert(device.card);
    }
    cards_.Reach(set.id) = static_cast<double>(cards.size());
  }
  void Record(const PodRecord& pod) override {
    if (pod.node == kNo<NodeId> || pod.bound == kNever || pod.devices == kNo<DeviceSetId>) return;
    // A pod's own share is not stored, so in a job of several pods a part of a card counts as the card.
    const double job = gpus_of_job_.Reach(pod.series);
    const double gpus = pod.is_whole_job ? job : std::min(job, cards_.Reach(pod.devices));
    if (gpus > 0) take_({.node = pod.node, .gpus = gpus, .from = pod.bound, .to = pod.finished});
  }

  [[nodiscard]] const std::vector<NodeSeriesRecord>& gpu_nodes() const { return gpu_nodes_; }

 private:
  std::function<void(const PodGpus&)> take_;
  std::vector<NodeSeriesRecord> gpu_nodes_;
  IdVector<JobSeriesId, double> job_gpus_;
  IdVector<PodSeriesId, double> gpus_of_job_;
  IdVector<DeviceSetId, double> cards_;
};

struct Row {
  NodeId node{};
  std::string name;
  double gpus = 0;
};

struct Selection {
  std::vector<Row> rows;
  std::size_t nodes = 0, used = 0;
};

// Nodes are sampled, never averaged: the mean of a full node and an empty one would look like fragmentation.
Selection SelectRows(const StoreReader& store, const StoredRun& run, SimTime end) {
  IdVector<NodeId, double> gpu_seconds;
  PodGpusReader reader([&](const PodGpus& pod) {
    // The extra tick counts a pod that was bound as the run ended.
    gpu_seconds.Reach(pod.node) += pod.gpus * Seconds(std::min(pod.to, end) - pod.from + Duration{1});
  });
  store.Replay(run.id, reader);

  struct Candidate {
    const NodeSeriesRecord* series;
    std::uint32_t number;
    double use;
  };
  std::vector<Candidate> nodes;
  for (const NodeSeriesRecord& series : reader.gpu_nodes()) {
    for (std::uint32_t i = 0; i < series.count; ++i) {
      const double use = gpu_seconds.Reach(IdAt<NodeId>(Index(series.first) + i)) / Cards(series.gpus_each);
      nodes.push_back({.series = &series, .number = i, .use = use});
    }
  }
  Selection selection{.nodes = nodes.size()};
  if (nodes.size() > kMostRows) {
    std::erase_if(nodes, [](const Candidate& node) { return node.use <= 0; });
    std::ranges::stable_sort(nodes, std::greater{}, &Candidate::use);
  }
  selection.used = nodes.size();
  const std::size_t rows = std::min(nodes.size(), kMostRows);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto& [series, number, use] = nodes[row == 0 ? 0 : row * (nodes.size() - 1) / (rows - 1)];
    selection.rows.push_back({.node = IdAt<NodeId>(Index(series->first) + number),
                              .name = series->numbered ? fmt::format("{}-{}", series->name, number) : series->name,
                              .gpus = Cards(series->gpus_each)});
  }
  return selection;
}

page::HeatMap Map(const StoreReader& store, const StoredRun& run, std::span<const Row> rows, SimTime end) {
  // Each column shows the instant at which its span ends.
  std::vector<SimTime> instants(kColumns, end);
  for (std::size_t i = 1; i < kColumns; ++i) {
    instants[i - 1] = {FromSeconds(Seconds(end) * static_cast<double>(i) / kColumns)};
  }
  std::unordered_map<NodeId, std::vector<double>> held;
  for (const Row& row : rows) held[row.node].resize(kColumns);
  PodGpusReader reader([&](const PodGpus& pod) {
    const auto found = held.find(pod.node);
    if (found == held.end()) return;
    auto column = static_cast<std::size_t>(std::ranges::lower_bound(instants, pod.from) - instants.begin());
    for (; column < kColumns && instants[column] < pod.to; ++column) found->second[column] += pod.gpus;
  });
  store.Replay(run.id, reader);

  page::HeatMap map{.rows_title = "Node", .value_title = "GPUs allocated", .span_s = Seconds(end) / kColumns};
  for (const Row& row : rows) {
    map.rows.push_back(row.name);
    std::vector<float>& shares = map.values.emplace_back();
    for (const double gpus : held[row.node]) shares.push_back(static_cast<float>(std::min(1.0, gpus / row.gpus)));
  }
  return map;
}

std::string Caption(const Selection& selection) {
  std::string caption =
      "Each cell is one node at one instant. Middle shades are partly used nodes, whose free GPUs a job that needs "
      "whole nodes cannot have.";
  if (selection.used > selection.rows.size()) {
    caption += fmt::format(" The rows are {} of {}, taken evenly from the busiest to the least busy.",
                           selection.rows.size(), Counted(selection.used, "GPU node"));
  }
  if (selection.nodes > selection.used) {
    caption += fmt::format(" Left out: {} never used.", Counted(selection.nodes - selection.used, "GPU node"));
  }
  return caption;
}

}  // namespace

page::Section NodeMapSection(const StoreReader& store, const StoredRun& run) {
  page::Section section{.title = "Fragmentation"};
  // A run that took no time still has an outcome to show.
  const double length_s = run.result.metrics.Total(Metric::kSimulated);
  const SimTime end{FromSeconds(length_s > 0 ? length_s : 1)};
  const Selection selection = SelectRows(store, run, end);
  if (selection.rows.empty()) return section;
  section.blocks.emplace_back(page::Chart{.id = "nodes",
                                          .title = "How full each node was",
                                          .caption = Caption(selection),
                                          .data = Map(store, run, selection.rows, end)});
  return section;
}

}  // namespace fakefleet
