#include "sim/scheduler/index/columns.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace fakefleet {
namespace {

constexpr std::int64_t kMostUnits = std::numeric_limits<std::int32_t>::max();

template <typename Value>
void ShiftColumn(std::vector<Value>& column, std::span<const std::uint32_t> rows) {
  Value* const values = column.data();
  for (std::size_t i = 1; i < rows.size(); ++i) values[rows[i - 1]] = values[rows[i]];
}

}  // namespace

Columns::Columns(const Cluster& cluster, std::function<NodeId(std::size_t)> node_of)
    : cluster_(cluster), node_of_(std::move(node_of)) {}

void Columns::Resize(std::size_t rows) {
  rows_ = rows;
  if (rows <= capacity_) return;
  capacity_ = rows;
  for (RoomColumn& column : room_) column.free.resize(rows + kScanPadding);
  for (ScoreColumn& column : score_) {
    column.percent_used.resize(rows + kScanPadding);
    column.percent_per_unit.resize(rows + kScanPadding);
  }
}

void Columns::Set(RoomColumn& column, std::size_t row, NodeId node) const {
  const std::int64_t free = std::max<std::int64_t>(0, cluster_.Free(node, column.resource).value);
  column.free[row] = static_cast<std::int32_t>(std::min(column.unit == 1 ? free : free / column.unit, kMostUnits));
}

void Columns::Set(ScoreColumn& column, std::size_t row, NodeId node) const {
  const std::int64_t all = cluster_.nodes().KindOf(node).Allocatable(column.resource).value;
  const double per_unit = all == 0 ? 0 : 100 / static_cast<double>(all);
  const auto used = static_cast<double>(cluster_.Requested(node, column.resource).value);
  column.percent_per_unit[row] = static_cast<float>(per_unit);
  column.percent_used[row] = static_cast<float>(per_unit * used);
}

void Columns::Set(std::size_t row, NodeId node) {
  const std::span<const Amount> requested = cluster_.Requested(node);
  non_zero_is_plain_ &= requested[Index(ResourceId::kCpuId)] == requested[Index(ResourceId::kNonZeroCpuId)] &&
                        requested[Index(ResourceId::kMemoryId)] == requested[Index(ResourceId::kNonZeroMemoryId)];
  for (RoomColumn& column : room_) Set(column, row, node);
  for (ScoreColumn& column : score_) Set(column, row, node);
}

void Columns::Shift(std::span<const std::uint32_t> rows) {
  for (RoomColumn& column : room_) ShiftColumn(column.free, rows);
  for (ScoreColumn& column : score_) {
    ShiftColumn(column.percent_used, rows);
    ShiftColumn(column.percent_per_unit, rows);
  }
}

const Columns::RoomColumn& Columns::RoomFor(ResourceAmount need) {
  auto column = std::ranges::find(room_, need.resource, &RoomColumn::resource);
  if (column == room_.end()) {
    column = room_.insert(column, {need.resource, 0, std::vector<std::int32_t>(capacity_ + kScanPadding)});
  }
  if (column->unit == 0 || (column->unit != 1 && need.amount.value % column->unit != 0)) {
    column->unit = std::gcd(column->unit, need.amount.value);
    for (std::size_t row = 0; row < rows_; ++row) Set(*column, row, node_of_(row));
  }
  return *column;
}

ScanPlan::Term Columns::TermFor(const ScoredResource& term) {
  // As long as every pod states its requests, one column serves for the non-zero request too.
  ResourceId resource = term.resource;
  if (non_zero_is_plain_ && IsNonZeroTwin(resource)) {
    resource = resource == ResourceId::kNonZeroCpuId ? ResourceId::kCpuId : ResourceId::kMemoryId;
  }
  auto column = std::ranges::find(score_, resource, &ScoreColumn::resource);
  if (column == score_.end()) {
    const std::vector<float> zeros(capacity_ + kScanPadding);
    column = score_.insert(column, {resource, zeros, zeros});
    for (std::size_t row = 0; row < rows_; ++row) Set(*column, row, node_of_(row));
  }
  return {.percent_used = column->percent_used.data(),
          .percent_per_unit = column->percent_per_unit.data(),
          .request = static_cast<float>(term.request.value),
          .weight = static_cast<float>(term.weight)};
}

bool Columns::CanBound(const ShapePlugins& plugins) {
  for (const Nodes& nodes = cluster_.nodes(); kinds_seen_ < nodes.kind_count(); ++kinds_seen_) {
    const std::vector<Amount>& offered = nodes.Kind(IdAt<NodeKindId>(kinds_seen_)).allocatable;
    most_cpu_ = std::max(most_cpu_, offered[Index(ResourceId::kCpuId)]);
    most_memory_ = std::max(most_memory_, offered[Index(ResourceId::kMemoryId)]);
    for (std::size_t resource = 0; resource < offered.size(); ++resource) {
      if (offered[resource] > Amount{}) ++kinds_offering_.Reach(IdAt<ResourceId>(resource));
    }
  }
  // A node that lacks a resource drops it from its score, which the kernel does not do.
  const auto is_on_every_feasible_node = [&](const ScoredResource& term) {
    const std::vector<ResourceAmount>& required = plugins.shape().required;
    return kinds_offering_.Reach(term.resource) == kinds_seen_ ||
           std::ranges::find(required, term.resource, &ResourceAmount::resource) != required.end();
  };
  return plugins.shape().profile->strategy != ScoringStrategy::kRequestedToCapacityRatio &&
         plugins.balance().terms().size() <= 2 &&
         std::ranges::all_of(plugins.fit().terms(), is_on_every_feasible_node) &&
         std::ranges::all_of(plugins.balance().terms(), is_on_every_feasible_node);
}

std::optional<Columns::Ceiling> Columns::CeilingFor(const ShapePlugins& plugins) const {
  const Shape& shape = plugins.shape();
  const std::vector<ScoredResource>& terms = plugins.fit().terms();
  if (!plan_.scores || plan_.scan.most_allocated || terms.size() != 2 ||
      terms[0].resource != ResourceId::kNonZeroCpuId || terms[1].resource != ResourceId::kNonZeroMemoryId ||
      terms[0].weight != terms[1].weight) {
    return std::nullopt;
  }
  // Use is capped at 100%, so the pod's own request is sure to count only where a node that it fits stays within that.
  const auto percent_added = [&](const ScoredResource& term, ResourceId plain, Amount most) {
    const bool counts =
        non_zero_is_plain_ && shape.profile->filters[Plugin::kNodeResourcesFit] && shape.Booked(plain) == term.request;
    return counts ? 100 * static_cast<double>(term.request.value) / static_cast<double>(most.value) : 0;
  };
  const double added = (percent_added(terms[0], ResourceId::kCpuId, most_cpu_) +
                        percent_added(terms[1], ResourceId::kMemoryId, most_memory_)) /
                       2;
  const ScanPlan& scan = plan_.scan;
  const std::int64_t others = (plugins.balance().terms().empty() ? 0 : 100 * std::int64_t{scan.balance_weight}) +
                              (plugins.facts().summary().scores ? plugins.facts().highest_score() : 0);
  return Ceiling{.when_empty = scan.fit_weight * (100.001 - added) + static_cast<double>(others),
                 .per_percent = static_cast<double>(scan.fit_weight),
                 .slack = scan.fit_weight + scan.balance_weight};
}

const Columns::Plan& Columns::PlanFor(const ShapePlugins& plugins) {
  const SchedulerProfile& profile = *plugins.shape().profile;
  ScanPlan& scan = plan_.scan;
  scan.needs.clear();
  scan.fit.clear();
  scan.balance.clear();
  scan.constant = 0;
  plan_.checks_room = true;
  for (const ResourceAmount& need : plugins.shape().required) {
    const RoomColumn& column = RoomFor(need);
    const std::int64_t units = need.amount.value / column.unit;
    plan_.checks_room &= units <= kMostUnits;
    scan.needs.push_back({column.free.data(), static_cast<std::int32_t>(std::min(units, kMostUnits))});
  }
  plan_.scores = CanBound(plugins);
  if (!plan_.scores) return plan_;

  scan.most_allocated = profile.strategy == ScoringStrategy::kMostAllocated;
  scan.fit_weight = static_cast<std::int32_t>(profile.weights[Plugin::kNodeResourcesFit]);
  scan.balance_weight = static_cast<std::int32_t>(profile.weights[Plugin::kBalancedAllocation]);
  for (const ScoredResource& term : plugins.fit().terms()) scan.fit.push_back(TermFor(term));
  const std::vector<ScoredResource>& balanced = plugins.balance().terms();
  if (balanced.size() == 1) {
    scan.constant = 100 * scan.balance_weight;
  } else {
    for (const ScoredResource& term : balanced) scan.balance.push_back(TermFor(term));
  }
  return plan_;
}

}  // namespace fakefleet
