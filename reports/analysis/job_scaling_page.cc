#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/throughput/step_loss.h"
#include "reports/analysis/job_scaling.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr double kGoodEfficiency = 0.8;
constexpr double kLeastLoss = 0.01;  // The model errs by more.

struct JobFigure {
  std::string_view name, heading;
  page::Unit unit;
};
constexpr JobFigure kTimeFigure{kJobTime, "Time", page::Unit::kSeconds},
    kThroughputFigure{kJobThroughput, "Samples", page::Unit::kPerSecond},
    kSpeedupFigure{kJobSpeedup, "Speedup", page::Unit::kFactor},
    kEfficiencyFigure{kJobEfficiency, "Efficiency", page::Unit::kShare};

struct Cost {
  std::string_view name, label, words, advice;
};
constexpr Cost CostOf(StepLoss loss, std::string_view label, std::string_view words, std::string_view advice = {}) {
  return {kStepLossNames.at(static_cast<std::size_t>(loss)), label, words, advice};
}
constexpr std::array kCosts{
    CostOf(StepLoss::kInsideNode, "Inside nodes", "the exchange inside nodes"),
    CostOf(StepLoss::kNetwork, "Between nodes", "leaving the node"),
    CostOf(StepLoss::kTcp, "TCP", "TCP in place of RDMA",
           " The job does not use RDMA; --set network.transport=rdma shows what that would give."),
    CostOf(StepLoss::kRacks, "Racks", "crossing racks"),
    CostOf(StepLoss::kStragglers, "Stragglers", "waiting for the slowest rank"),
    CostOf(StepLoss::kPartsOfCards, "Parts of cards", "having only parts of cards")};

using SizesThatRan = std::vector<const ScalingPoint*>;

// An efficiency may be above 100%, which no share is.
std::string FigureText(const ScalingPoint& point, const JobFigure& figure) {
  const std::optional<double> mean = point.Mean(figure.name);
  return figure.name == kJobEfficiency && mean >= 0.995 ? fmt::format("{:.0f}%", 100 * *mean)
                                                        : page::Format(mean, figure.unit);
}

std::string JobSize(const ScalingPoint& point) {
  const double gpus = point.Mean(kJobGpus).value_or(0);
  if (gpus == 0) return point.label + (point.size == 1 ? " replica" : " replicas");
  return fmt::format("{} GPU{}", page::Format(gpus, page::Unit::kCount), gpus == 1 ? "" : "s");
}

// The largest first.
std::vector<Cost> CostsAt(const ScalingPoint& point) {
  std::vector<Cost> costs;
  std::ranges::copy_if(kCosts, std::back_inserter(costs),
                       [&](const Cost& cost) { return point.Mean(cost.name) >= kLeastLoss; });
  std::ranges::stable_sort(costs, std::greater{}, [&](const Cost& cost) { return point.Estimate(cost.name).mean; });
  return costs;
}

// Empty if there is none.
std::string_view LargestCost(const ScalingPoint& point) {
  const std::vector<Cost> costs = CostsAt(point);
  return costs.empty() ? "" : costs.front().name;
}

bool EverStarts(const ScalingPoint& point) { return point.Mean(kJobWait).has_value(); }

std::string WhyItDidNotRun(const ScalingPoint& point) {
  if (point.Mean(kJobGpus) > point.Mean("gpus")) {
    return fmt::format("At {} the job does not fit: the cluster has {}.", JobSize(point),
                       page::Format(point.Mean("gpus"), page::Unit::kCount));
  }
  const std::vector<PendingReason>& pending = point.runs.front()->result.pending;
  if (pending.empty() || pending.front().message.empty())
    return fmt::format("At {} the job did no work.", JobSize(point));
  return fmt::format("At {} the job does not fit, and never starts. The commonest reason of Pending pods is: {}",
                     JobSize(point), pending.front().message);
}

std::string Gain(const ScalingPoint& from, const ScalingPoint& to) {
  const std::string time = from.Mean(kJobTime) && to.Mean(kJobTime)
                               ? fmt::format("the time goes from {} to {} and throughput",
                                             FigureText(from, kTimeFigure), FigureText(to, kTimeFigure))
                               : "throughput goes";
  return fmt::format("From {} to {}, {} from {} to {}: a speedup of {}, and a scaling efficiency of {}.", JobSize(from),
                     JobSize(to), time, FigureText(from, kThroughputFigure), FigureText(to, kThroughputFigure),
                     FigureText(to, kSpeedupFigure), FigureText(to, kEfficiencyFigure));
}

// Empty if nothing does.
std::string WhatCosts(const ScalingPoint& point) {
  std::vector<std::string> parts;
  std::string advice;
  const bool varies_transport = std::ranges::count(point.point, "network.transport", &GridPoint::value_type::first) > 0;
  for (const Cost& cost : CostsAt(point)) {
    parts.push_back(fmt::format("{} to {}", Percent(*point.Mean(cost.name)), cost.words));
    if (parts.size() == 1 && !varies_transport) advice = cost.advice;
  }
  std::string text =
      parts.empty() ? "" : fmt::format("At {}, a step loses {}.{}", JobSize(point), fmt::join(parts, ", "), advice);
  if (const std::optional<double> lost = point.Mean(kJobRestartLoss); lost >= kLeastLoss) {
    text +=
        fmt::format("{}Restarts take {} of the time at {}.", text.empty() ? "" : " ", Percent(*lost), JobSize(point));
  }
  return text;
}

void AddTrend(const SizesThatRan& ran, std::vector<std::string>& findings) {
  const ScalingPoint& largest = *ran.back();
  findings.push_back(ran.size() > 1
                         ? Gain(*ran.front(), largest)
                         : fmt::format("At {} the time is {}, and throughput {}. One size gives no scaling efficiency.",
                                       JobSize(largest), FigureText(largest, kTimeFigure),
                                       FigureText(largest, kThroughputFigure)));
  const auto poor = std::ranges::find_if(
      ran, [](const ScalingPoint* point) { return point->Mean(kJobEfficiency) < kGoodEfficiency; });
  if (poor != ran.end() && poor != ran.begin() && ran.size() > 2) {
    findings.push_back(fmt::format("Efficiency falls below {} between {} and {}, where it is {}.",
                                   Percent(kGoodEfficiency), JobSize(**(poor - 1)), JobSize(**poor),
                                   FigureText(**poor, kEfficiencyFigure)));
    if (LargestCost(**poor) != LargestCost(largest)) findings.push_back(WhatCosts(**poor));
  }
  findings.push_back(WhatCosts(largest));
  const ScalingPoint& fastest =
      *std::ranges::max(ran, {}, [](const ScalingPoint* point) { return point->Mean(kJobThroughput); });
  if (&fastest != &largest)
    findings.push_back(fmt::format("The job is fastest at {}; no larger size gains anything.", JobSize(fastest)));
}

std::vector<std::string> JobFindings(const ScalingCurve& curve) {
  constexpr double kLongWait = 0.1;  // Of the job's time.
  SizesThatRan ran;
  std::vector<std::string> findings, exceptions;
  for (const ScalingPoint& point : curve.points) {
    if (!point.Mean(kJobThroughput)) {
      exceptions.push_back(EverStarts(point) ? fmt::format("At {} the job did not finish.", JobSize(point))
                                             : WhyItDidNotRun(point));
      continue;
    }
    ran.push_back(&point);
    if (const std::size_t seeds = point.values.find(kJobTime)->second.size(); seeds < point.runs.size()) {
      exceptions.push_back(
          fmt::format("At {} the job did not finish{}, so its throughput there is that while it worked.",
                      JobSize(point), seeds == 0 ? "" : fmt::format(" in {} of the seeds", point.runs.size() - seeds)));
    } else if (point.Mean(kJobWait) > kLongWait * *point.Mean(kJobTime)) {
      exceptions.push_back(fmt::format("At {} the job first waits {} to start, which its time leaves out.",
                                       JobSize(point), page::Format(point.Mean(kJobWait), page::Unit::kSeconds)));
    }
  }
  if (!ran.empty()) AddTrend(ran, findings);
  findings.insert(findings.end(), exceptions.begin(), exceptions.end());
  std::erase(findings, "");
  return findings;
}

page::Table SizesTable(const std::string& axis, const ScalingCurve& curve) {
  // A path into a template is too long for a heading.
  page::Table table{.title = curve.name,
                    .columns = {axis.substr(axis.find_last_of("./") + 1), "GPUs", "Nodes", "Racks"}};
  constexpr std::array kFigures{kTimeFigure, kThroughputFigure, kSpeedupFigure, kEfficiencyFigure};
  for (const JobFigure& figure : kFigures) table.columns.emplace_back(figure.heading);
  table.columns.emplace_back("Largest cost");
  for (const ScalingPoint& point : curve.points) {
    std::vector<page::Cell>& row = table.rows.emplace_back();
    row.push_back({point.label, point.size});
    const auto add = [&](std::string_view name, std::string text) {
      row.push_back({point.Mean(name) ? std::move(text) : "-", point.Mean(name)});
    };
    for (const std::string_view name : {kJobGpus, kJobNodes, kJobRacks})
      add(name, page::Format(point.Mean(name), page::Unit::kCount));
    for (const JobFigure& figure : kFigures) add(figure.name, FigureText(point, figure));
    const std::vector<Cost> costs = CostsAt(point);
    row.push_back({!EverStarts(point) ? "never starts"
                   : costs.empty()
                       ? "none"
                       : fmt::format("{}, {}", costs.front().label, Percent(*point.Mean(costs.front().name)))});
  }
  if (table.columns.front() == "gpus") {  // The next column says the same.
    table.columns.erase(table.columns.begin());
    for (std::vector<page::Cell>& row : table.rows) row.erase(row.begin());
  }
  return table;
}

page::Chart JobChart(const Scaling& scaling, const JobFigure& figure, std::string title, std::string caption) {
  const bool is_share = figure.unit == page::Unit::kShare;
  page::Lines lines{.x = {.title = scaling.question.axis, .logarithmic = true},
                    .y = {.title = title, .unit = figure.unit, .logarithmic = !is_share}};
  for (const ScalingCurve& curve : scaling.curves) {
    page::Lines::Series series{.name = curve.name.empty() ? scaling.scaled_workload : curve.name};
    for (const ScalingPoint& point : curve.points) {
      if (!(point.Mean(figure.name) > 0) || point.size <= 0) continue;
      MeanEstimate estimate = point.Estimate(figure.name);
      if (estimate.interval) estimate.interval->low = std::max(estimate.interval->low, 0.0);
      const double gpus = point.Mean(kJobGpus).value_or(0);
      if (gpus > 0) lines.x.title = "GPUs of the job";
      series.points.push_back({.x = gpus > 0 ? gpus : point.size, .y = estimate.mean, .interval = estimate.interval});
    }
    if (!series.points.empty()) lines.series.push_back(std::move(series));
  }
  std::string id(figure.name);
  std::ranges::replace(id, '_', '-');
  return {.id = std::move(id), .title = std::move(title), .caption = std::move(caption), .data = std::move(lines)};
}

page::Chart StepChart(const Scaling& scaling) {
  page::StackedBars bars{.axis = {.title = "Share of a step", .unit = page::Unit::kShare},
                         .series = {{.name = "Computing"}}};
  for (const Cost& cost : kCosts) bars.series.push_back({.name = std::string(cost.label)});
  for (const ScalingCurve& curve : scaling.curves) {
    for (const ScalingPoint& point : curve.points) {
      if (!EverStarts(point)) continue;
      bars.categories.push_back(JobSize(point) + (curve.name.empty() ? "" : ", " + curve.name));
      double& computing = bars.series.front().values.emplace_back(1);
      for (std::size_t cost = 0; cost < kCosts.size(); ++cost) {
        computing -= bars.series[cost + 1].values.emplace_back(point.Estimate(kCosts[cost].name).mean);
      }
    }
  }
  std::erase_if(bars.series,
                [](const auto& series) { return std::ranges::count(series.values, 0) == std::ssize(series.values); });
  return {.id = "job-step",
          .title = "Where a step's time goes",
          .caption = "Communication counts only as far as computing does not hide it.",
          .data = std::move(bars)};
}

}  // namespace

page::Page JobScalingPage(const Scaling& scaling) {
  const std::size_t seeds = scaling.curves.front().points.front().runs.size();
  page::Page result{.title = "Scaling of the job " + scaling.scaled_workload,
                    .subtitle = fmt::format("Over {}. {}, {}", scaling.question.axis, Counted(seeds, "seed"),
                                            seeds > 1 ? "as means with 95% intervals" : "so no intervals")};
  page::Section numbers{.title = "The numbers"};
  for (const ScalingCurve& curve : scaling.curves) {
    for (const std::string& finding : JobFindings(curve))
      result.findings.push_back((curve.name.empty() ? "" : curve.name + ": ") + finding);
    numbers.blocks.emplace_back(SizesTable(scaling.question.axis, curve));
  }
  page::Section charts{.title = "Against the job's size"};
  for (page::Chart chart : {JobChart(scaling, kTimeFigure, "Time", "From the job's start to its end."),
                            JobChart(scaling, kThroughputFigure, "Throughput", "Samples a second."),
                            JobChart(scaling, kEfficiencyFigure, "Scaling efficiency",
                                     "Throughput for each GPU, against the smallest size that ran.")}) {
    if (!std::get<page::Lines>(chart.data).series.empty()) charts.blocks.emplace_back(std::move(chart));
  }
  charts.blocks.emplace_back(StepChart(scaling));
  result.sections = {std::move(charts), std::move(numbers)};
  return result;
}

}  // namespace fakefleet
