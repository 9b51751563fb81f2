#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/policy/policy.h"

namespace fakefleet {

// Given out again once its gang is empty.
enum class GangId : std::uint32_t {};

enum class GangShapeId : std::uint32_t {};

// What a gang waits for. If one gang of a shape does not fit, none does.
struct GangShape {
  struct Part {
    ShapeId shape{};
    NodeId only_node = kNo<NodeId>;
    std::uint32_t pods = 0;
    auto operator<=>(const Part&) const = default;
  };

  std::vector<Part> parts;
  std::uint32_t needed = 1;   // How many of the pods must be placed at once.
  std::uint32_t minimum = 1;  // The gang's, which counts the pods that it has already placed.
  auto operator<=>(const GangShape&) const = default;
};

// Where disciplines differ about what a gang is.
struct GangRules {
  bool starts_jobs_whole = true;  // A training job needs all its pods, even if it states a lower minimum.
  bool joins_members = false;     // The pods of a batch Job that has a queue are one gang, not one each.
};

// Pods that start together: those of a training job, those that name one PodGroup, or else a pod by itself.
struct Gang {
  // These follow every change at once.
  std::vector<PodId> waiting;  // After Refresh, those with most GPUs come first.
  std::vector<PodId> placed;
  std::vector<JobId> jobs;     // That have pods in it.
  std::uint32_t finished = 0;  // Pods whose job has ended. They count towards the minimum.
  std::set<JobId> awaited;     // Whose missing pods it waits for, even if it has no others.

  // These never change.
  JobSeriesId series{};       // Of its first job, whose template has its queue, namespace and GangSpec.
  std::uint32_t copy = 0;     // Likewise.
  std::uint32_t arrival = 0;  // Orders gangs by submission. No two share one, and requeueing keeps it.
  SimTime submitted{};

  // Only Refresh changes these.
  std::uint32_t minimum = 1;
  std::int32_t priority = 0;  // The highest of its pods'.
  GpuShare waiting_gpus, placed_gpus;
  std::vector<PodSeriesId> absent;       // One for each pod that the awaited jobs lack.
  GangShapeId shape = kNo<GangShapeId>;  // kNo if no pod waits, or too few to reach the minimum.

  [[nodiscard]] GpuShare gpus() const { return waiting_gpus + placed_gpus; }
  [[nodiscard]] bool empty() const { return waiting.empty() && placed.empty() && awaited.empty(); }
  // How many more pods it must place to reach its minimum.
  [[nodiscard]] std::uint32_t missing() const {
    return minimum - std::min(minimum, static_cast<std::uint32_t>(placed.size()) + finished);
  }
};

// Sorts pods into gangs. It notes which gangs have changed, so that the many pods of a job cost one Refresh.
class GangTable {
 public:
  GangTable(const PolicyContext& context, GangRules rules);

  // The reference stays valid.
  [[nodiscard]] const Gang& operator[](GangId id) const { return *rows_[id]; }
  [[nodiscard]] const GangShape& operator[](GangShapeId id) const { return *shapes_[id]; }
  // Vacant ones too, which are empty.
  [[nodiscard]] IdsBelow<GangId> ids() const { return IdsBelow<GangId>(rows_.size()); }
  // kNo for a pod that is in none, such as a worker that was kept after its job had ended.
  [[nodiscard]] GangId GangOf(PodId pod) const { return Index(pod) < pods_.size() ? pods_[pod].gang : kNo<GangId>; }
  // That a new pod of the job would join. kNo if it would be the first.
  [[nodiscard]] GangId FindGang(JobId id) const;
  [[nodiscard]] const JobTemplate& TemplateOf(GangId id) const { return *catalog_[rows_[id]->series].job; }
  // NAMESPACE/NAME, of its PodGroup or else its job.
  [[nodiscard]] std::string NameOf(GangId id) const;

  void Add(PodId pod);
  void Remove(PodId pod);
  // The pod has been booked, or released, for good.
  void Move(PodId pod);
  // Keeps the job's gang, if it has one, until the job has all its pods again or is forgotten.
  void Await(JobId job);
  void Forget(JobId job);

  [[nodiscard]] bool has_changes() const { return !changed_.empty(); }
  // Calls `visit` for each gang that has changed. It must Refresh the gang, or Close it if it is empty.
  template <typename Visit>
  void TakeChanges(Visit visit) {
    std::size_t taken = 0;
    while (taken < changed_.size()) {  // `visit` may add more.
      const GangId id = changed_[taken++];
      rows_[id]->has_changed = false;
      ListAbsent(*rows_[id]);
      visit(id);
    }
    changed_.clear();
  }
  void Refresh(GangId id);
  void Close(GangId id);

 private:
  // The namespace and name of a PodGroup; and for a Scenario's workload, which copy of which.
  using GroupKey = std::tuple<std::string_view, std::string_view, std::size_t, std::uint32_t>;

  struct Row : Gang {
    bool has_changed = false;
    std::optional<GroupKey> group;
  };
  struct PodEntry {
    GangId gang = kNo<GangId>;
    std::uint32_t position = 0;
    bool is_placed = false;
  };
  struct JobEntry {
    GangId gang = kNo<GangId>;
    std::uint32_t position = 0, pods = 0;
  };

  [[nodiscard]] std::optional<GroupKey> GroupOf(const Job& job) const;
  [[nodiscard]] JobId HeadOf(JobId id) const;
  GangId GangFor(JobId id);
  GangId Open(const Job& first);
  void NoteChange(GangId id);
  void ListAbsent(Gang& gang) const;
  void Link(PodId pod, GangId id);
  void Unlink(PodId pod);
  void Drop(PodId pod);
  void SortWaiting(Gang& gang);
  GangShapeId InternShape(const Gang& gang, std::uint32_t needed);
  [[nodiscard]] std::uint32_t MinimumOf(GangId id) const;

  const Cluster& cluster_;
  const Catalog& catalog_;
  const JobTable& job_table_;
  GangRules rules_;
  std::map<GangShape, GangShapeId> shape_ids_;
  IdVector<GangShapeId, const GangShape*> shapes_;
  IdVector<ShapeId, std::optional<GangShapeId>> lone_pod_shapes_;  // A short cut for the commonest gang.
  GangShape sought_;
  IdVector<GangId, std::unique_ptr<Row>> rows_;
  std::vector<GangId> vacant_, changed_;
  IdVector<PodId, PodEntry> pods_;
  IdVector<JobId, JobEntry> jobs_;
  std::map<GroupKey, GangId> groups_;
};

}  // namespace fakefleet
