#include "cli/scale/grid.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/sweep/arms.h"
#include "models/core/ascii.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

Varied ReadFactors(std::string_view list) {
  Varied factors{.path = std::string(kFactorPath), .values = SplitValues("factor", list)};
  for (const std::string& value : factors.values) {
    if (ascii::ParseDouble(value) > 0) continue;
    throw UsageError(fmt::format("--factor cannot be '{}'; list numbers above 0, such as 0.5,1,5", value));
  }
  return factors;
}

std::vector<Varied> ReadGrid(const Arguments& arguments) {
  std::vector<Varied> grid;
  if (const auto factors = arguments.Value("factor")) grid.push_back(ReadFactors(*factors));
  for (const std::string& text : arguments.Values("vary")) {
    Varied varied = ParseVaried(text);
    if (std::ranges::count(grid, varied.path, &Varied::path) > 0 ||
        (varied.path == "policy" && arguments.Has("policy"))) {
      throw UsageError(fmt::format("{} is varied twice; list its values once", varied.path));
    }
    if (const std::string& first = varied.values.front();
        ascii::ParseDouble(first.substr(0, first.find(".."))) && first.find("..") != std::string::npos) {
      throw UsageError(
          "scale takes a list of values, such as 8,16,32; it is 'fakefleet capacity' that searches a range");
    }
    grid.push_back(std::move(varied));
  }
  if (grid.empty()) {
    throw UsageError("nothing to vary; add --factor 1,5,25, or --vary PATH=V1,V2, such as pools.train.count=8,16,32");
  }
  return grid;
}

ScalingQuestion QuestionFor(const std::vector<Varied>& grid) {
  for (const Varied& varied : grid) {
    ScalingQuestion question{.axis = varied.path};
    for (const std::string& value : varied.values) {
      const std::optional<double> number = ascii::ParseDouble(value);
      if (const auto size = number ? number : ParseSeconds(value)) question.sizes[value] = *size;
      question.axis_is_time = question.axis_is_time || !number;
    }
    if (question.sizes.size() == varied.values.size()) return question;
  }
  return {};
}

void CheckGrowth(const ScalingQuestion& question) {
  if (question.counts_nodes()) throw UsageError("--factor grows the workloads already; leave --grow out");
  if (question.axis.empty() || question.axis_is_time || question.axis.starts_with("workload") ||
      std::ranges::any_of(question.sizes, [](const auto& size) { return size.second <= 0; })) {
    throw UsageError("--grow needs the first varied number to be a size above 0, as in --vary pools.train.count=8,16");
  }
}

std::vector<SweepCase> ReadArms(const Arguments& arguments) {
  const std::optional<std::string> policies = arguments.Value("policy");
  return UnderPolicies(arguments.Has("variant") ? Variants(arguments) : std::vector<SweepCase>(1),
                       policies ? SplitValues("policy", *policies) : std::vector<std::string>{});
}

}  // namespace

ScaleGrid::ScaleGrid(const Arguments& arguments)
    : varied_(ReadGrid(arguments)), arms_(ReadArms(arguments)), question_(QuestionFor(varied_)) {
  question_.grows = arguments.Has("grow");
  question_.refines = arguments.Has("refine");
  if (question_.refines && question_.sizes.size() < 2) {
    throw UsageError("--refine needs two sizes or more to go between, as in --factor 1,5,25");
  }
  if (!question_.grows) return;
  CheckGrowth(question_);
  first_size_ = question_.SizeOf(std::ranges::find(varied_, question_.axis, &Varied::path)->values.front());
}

std::vector<SweepCase> ScaleGrid::Cases() const {
  constexpr std::size_t kMostCases = 100'000;
  std::vector<GridPoint> points(1);
  for (const Varied& varied : varied_) {
    if (arms_.size() * points.size() * varied.values.size() > kMostCases) {
      throw UsageError(fmt::format("the grid has over {} points; vary fewer values", WithCommas(kMostCases)));
    }
    std::vector<GridPoint> wider;
    for (const GridPoint& narrow : points) {
      for (const std::string& value : varied.values) wider.emplace_back(narrow).emplace_back(varied.path, value);
    }
    points = std::move(wider);
  }
  std::vector<SweepCase> cases;
  for (const SweepCase& arm : arms_) {
    for (const GridPoint& point : points) {
      cases.push_back(CaseAt(arm.arm, point));
      cases.back().number = cases.size() - 1;
    }
  }
  return cases;
}

SweepCase ScaleGrid::CaseAt(const std::string& arm, const GridPoint& point) const {
  SweepCase one = *std::ranges::find(arms_, arm, &SweepCase::arm);
  one.point = point;
  for (const auto& [path, value] : point) {
    one.settings.push_back(fmt::format("{}={}", path, value));
    if (question_.grows && path == question_.axis) {
      one.settings.push_back(fmt::format("workloadFactor={}", question_.SizeOf(value) / first_size_));
    }
  }
  return one;
}

double NodesOf(const Scenario& scenario) {
  double nodes = 0;
  for (const NodeGroup& group : scenario.node_groups) nodes += group.count;
  return nodes;
}

}  // namespace fakefleet
