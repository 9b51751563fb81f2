#include "cli/scale/growth.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/scenario/trace.h"

namespace fakefleet {
namespace {

std::string PathOf(const Workload& workload) {
  const bool has_dot = workload.name.find('.') != std::string::npos;
  return has_dot ? "workloads[" + workload.name + "]" : "workloads." + workload.name;
}

double SpanOf(const Trace& trace) { return trace.rows.empty() ? 0 : Seconds(trace.rows.back().submit); }

// A loaded trace has only its times, so its `load` is found by comparing them with those at a load of 1. Absent if the
// trace is not a named entry of `workloads`, or its jobs all come at once.
std::optional<double> LoadOf(const SweepInput& input, std::vector<std::string> settings, const Workload& workload) {
  if (SpanOf(*workload.trace) == 0) return std::nullopt;
  settings.push_back(PathOf(workload) + ".load=1");
  try {
    const Scenario plain = input.With(settings);
    const auto same = std::ranges::find(plain.workloads, workload.name, &Workload::name);
    if (same == plain.workloads.end() || !same->trace) return std::nullopt;
    return SpanOf(*same->trace) / SpanOf(*workload.trace);
  } catch (const BadInput&) {
    return std::nullopt;
  }
}

void GrowCopies(const Workload& workload, double factor, std::vector<std::string>& settings) {
  const std::string path = PathOf(workload);
  if (workload.count) {
    const double count = std::max(1.0, std::round(static_cast<double>(*workload.count) * factor));
    settings.push_back(fmt::format("{}.count={:.0f}", path, count));
  }
  if (const auto* every = std::get_if<EveryArrival>(&workload.arrival)) {
    settings.push_back(fmt::format("{}.arrival.every={:.6f}", path, Seconds(every->gap) / factor));
  } else if (const auto* poisson = std::get_if<PoissonArrival>(&workload.arrival)) {
    settings.push_back(fmt::format("{}.arrival.poisson={:.12g}/h", path, poisson->per_second * 3600 * factor));
  }
}

}  // namespace

bool GrowsWithCluster(const Workload& workload) {
  return workload.trace ? workload.trace->saturate.has_value() : std::holds_alternative<LoadArrival>(workload.arrival);
}

Growth GrowWorkloads(const SweepInput& input, const std::vector<std::string>& settings, const Scenario& scenario,
                     double factor) {
  Growth growth;
  for (const Workload& workload : scenario.workloads) {
    if (workload.trace && !GrowsWithCluster(workload)) {
      const std::optional<double> load = LoadOf(input, settings, workload);
      if (!load) {
        growth.fixed.insert(workload.name);
        continue;
      }
      growth.settings.push_back(fmt::format("{}.load={:.7g}", PathOf(workload), *load * factor));
    } else if (!workload.trace && workload.copies) {
      GrowCopies(workload, factor, growth.settings);
    } else if (!workload.trace) {
      growth.fixed.insert(workload.name);
      continue;
    }
    growth.grows_anything = true;
  }
  if (factor == 1) growth.settings.clear();
  return growth;
}

}  // namespace fakefleet
