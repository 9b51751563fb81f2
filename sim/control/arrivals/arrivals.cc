#include "sim/control/arrivals/arrivals.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "models/scenario/trace.h"
#include "sim/control/arrivals/fixed_work.h"
#include "sim/ledger/crowding.h"

namespace fakefleet {
namespace {

constexpr double kMostJobs = 1e8;

struct Draw {
  RandomStream& random;
  const std::map<JobSeriesId, Duration>& work_times;
  JobSeriesId series;
  Duration operator()(const FixedWork& /*model*/) const { return work_times.at(series); }
  Duration operator()(const FixedDuration& model) const { return model.length; }
  Duration operator()(const ExponentialDuration& model) const {
    return FromSeconds(random.Exponential(Seconds(model.mean)));
  }
  Duration operator()(const LognormalDuration& model) const {
    return FromSeconds(Seconds(model.median) * std::exp(model.sigma * random.StandardNormal()));
  }
  Duration operator()(const UniformDuration& model) const {
    return model.min + FromSeconds(Seconds(model.max - model.min) * random.Uniform());
  }
};

struct MeanSeconds {
  double of_work = 0;
  double operator()(const FixedWork& /*model*/) const { return of_work; }
  double operator()(const FixedDuration& model) const { return model.length == kForever ? 0 : Seconds(model.length); }
  double operator()(const ExponentialDuration& model) const { return Seconds(model.mean); }
  double operator()(const LognormalDuration& model) const {
    return Seconds(model.median) * std::exp(model.sigma * model.sigma / 2);
  }
  double operator()(const UniformDuration& model) const { return Seconds(model.min + model.max) / 2; }
};

[[noreturn]] void Refuse(const Workload& workload, std::string_view field, std::string_view problem) {
  throw ScenarioError(workload.source, fmt::format("workloads.{}.{}: {}", workload.name, field, problem));
}

// The mean of what a job of the workload asks for, where `gpus_of` picks from each series.
double MeanGpus(const Workload& workload, std::size_t position, const Catalog& catalog, auto gpus_of) {
  if (workload.mix.empty()) {
    const JobSeries& series = catalog[catalog.SeriesOf(position)];
    return Cards(gpus_of(series)) * Rounds(series);
  }
  double gpus = 0;
  double weights = 0;
  for (std::size_t variant = 0; variant < workload.mix.size(); ++variant) {
    gpus += workload.mix[variant].weight * Cards(gpus_of(catalog[catalog.SeriesOf(position, variant)]));
    weights += workload.mix[variant].weight;
  }
  return gpus / weights;
}

double MeanGpus(const Workload& workload, std::size_t position, const Catalog& catalog) {
  return MeanGpus(workload, position, catalog, [](const JobSeries& series) { return series.gpus; });
}

using Crowdings = std::map<GpuResourceId, Crowding>;

Crowding::Asked AskedOf(GpuResourceId resource, const Workload& workload, std::size_t position,
                        const Catalog& catalog) {
  Crowding::Asked asked;
  for (std::size_t variant = 0; variant < std::max<std::size_t>(1, workload.mix.size()); ++variant) {
    const JobSeriesId id = catalog.SeriesOf(position, variant);
    const double weight = workload.mix.empty() ? 1 : workload.mix[variant].weight;
    if (weight > 0) asked.emplace_back(id, weight * Cards(catalog[id].shares[resource]));
  }
  return asked;
}

// How many GPUs the workload's jobs hold when they have filled what they can use of the resource that they run out of
// first. It refuses `field` if the cluster has none that they ask for.
double UsableGpus(const Workload& workload, std::size_t position, const Catalog& catalog, Crowdings& crowdings,
                  std::string_view field, std::string_view fix) {
  const double all = MeanGpus(workload, position, catalog);
  std::optional<double> usable;
  std::vector<std::string_view> lacking;
  for (const GpuResourceId of : catalog.gpu_resources().ids()) {
    const double asked =
        MeanGpus(workload, position, catalog, [of](const JobSeries& series) { return series.shares[of]; });
    if (asked == 0) continue;
    Crowding& crowding = crowdings.try_emplace(of, catalog, of).first->second;
    const double factor = crowding.Factor(AskedOf(of, workload, position, catalog));
    if (const double gpus = Cards(catalog.GpusOffered(of)) * (all / asked) / factor; gpus > 0) {
      usable = std::min(usable.value_or(gpus), gpus);
    } else {
      lacking.push_back(catalog.gpu_resources().Name(of));
    }
  }
  if (usable) return *usable;
  Refuse(workload, field,
         fmt::format("a load is a share of the GPUs that these jobs can use, but the cluster has no GPUs {}; {}",
                     lacking.empty() ? "that they ask for" : fmt::format("of {}", fmt::join(lacking, " or ")), fix));
}

double MeanGapSeconds(const Workload& workload, std::size_t position, const Catalog& catalog, Crowdings& crowdings,
                      double job_seconds) {
  constexpr std::string_view kFix = "give a rate such as poisson: 30/h";
  if (const auto* poisson = std::get_if<PoissonArrival>(&workload.arrival)) return 1 / poisson->per_second;
  const auto* by_load = std::get_if<LoadArrival>(&workload.arrival);
  if (by_load == nullptr) return 0;
  const double gpu_seconds = MeanGpus(workload, position, catalog) * job_seconds;
  if (gpu_seconds == 0) {
    Refuse(workload, "arrival.load",
           fmt::format("a load is a part of the cluster's GPU time, but these jobs ask for no GPUs that it has, or "
                       "have no duration; {}",
                       kFix));
  }
  return gpu_seconds / (by_load->load * UsableGpus(workload, position, catalog, crowdings, "arrival.load", kFix));
}

std::size_t DrawVariant(const std::vector<JobVariant>& mix, RandomStream& random) {
  double weights = 0;
  for (const JobVariant& variant : mix) weights += variant.weight;
  double left = weights * random.Uniform();
  std::size_t variant = 0;
  for (; variant + 1 < mix.size() && left >= mix[variant].weight; ++variant) left -= mix[variant].weight;
  return variant;
}

std::vector<std::uint32_t> Saturate(const Scenario& scenario, std::size_t position, const Catalog& catalog,
                                    Crowdings& crowdings) {
  const Workload& workload = scenario.workloads[position];
  if (!workload.trace || !workload.trace->saturate) return {};
  const double target =
      *workload.trace->saturate * UsableGpus(workload, position, catalog, crowdings, "saturate", "add nodes");
  if (target > kMostJobs * MeanGpus(workload, position, catalog)) {
    Refuse(workload, "saturate", fmt::format("more than {:.0f} jobs would arrive; lower it", kMostJobs));
  }
  std::vector<GpuShare> demands;
  demands.reserve(workload.trace->rows.size());
  for (const TraceRow& row : workload.trace->rows) {
    demands.push_back(catalog[catalog.SeriesOf(position, row.variant)].gpus);
  }
  return DrawSaturation(demands, GpuShare{std::llround(target * static_cast<double>(kWholeCard.value))},
                        RandomStream(scenario.seed, "saturate", workload.name));
}

}  // namespace

std::vector<std::uint32_t> DrawSaturation(std::span<const GpuShare> demands, GpuShare target, RandomStream random) {
  std::vector<std::uint32_t> order(demands.size());
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random.Below(left)]);

  GpuShare total = std::accumulate(demands.begin(), demands.end(), GpuShare{});
  if (total > target) {
    // The last of a shuffled list is a uniform choice, and the rest stay shuffled.
    for (; total > target; order.pop_back()) total -= demands[order.back()];
    return order;
  }
  while (true) {
    const auto drawn = static_cast<std::uint32_t>(random.Below(demands.size()));
    // As in the original, only the share of one card is tested, so a job of several may pass the target.
    if (total + std::min(demands[drawn], kWholeCard) > target) return order;
    total += demands[drawn];
    order.push_back(drawn);
  }
}

Duration EstimateOf(const JobSeries& series, Duration duration) {
  const std::optional<Estimate>& estimate = series.workload->estimate;
  if (!estimate) return series.job->deadline.value_or(duration);
  return estimate->time.value_or(duration == kForever ? kForever : FromSeconds(Seconds(duration) * estimate->factor));
}

Arrivals::Arrivals(const Scenario& scenario, const Catalog& catalog)
    : catalog_(catalog), horizon_{scenario.until.value_or(kLongestTime)} {
  Crowdings crowdings;
  streams_.reserve(scenario.workloads.size());
  for (const Workload& workload : scenario.workloads) {
    const auto index = static_cast<std::uint32_t>(streams_.size());
    streams_.push_back(
        {.workload = &workload,
         .gaps = RandomStream(scenario.seed, "arrival", workload.name),
         .durations = RandomStream(scenario.seed, "duration", workload.name),
         .sizes = RandomStream(scenario.seed, "size", workload.name),
         .mean_gap_s = MeanGapSeconds(workload, index, catalog, crowdings, MeanSecondsOf(workload, index)),
         .saturation = Saturate(scenario, index, catalog, crowdings)});
    if (const double gap = streams_.back().mean_gap_s;
        gap > 0 && !workload.count && Seconds(horizon_) / gap > kMostJobs) {
      Refuse(workload, "arrival",
             fmt::format("more than {:.0f} jobs would arrive; lower the load or `until`", kMostJobs));
    }
    const std::optional<std::uint64_t> count = CountOf(streams_.back());
    total_ = total_ && count ? std::optional{*total_ + *count} : std::nullopt;
    Plan(index, workload.start);
  }
}

double Arrivals::MeanSecondsOf(const Workload& workload, std::size_t position) {
  double gpus = 0, gpu_seconds = 0;
  const std::size_t sizes =
      std::holds_alternative<FixedWork>(workload.duration) ? std::max<std::size_t>(1, workload.mix.size()) : 0;
  for (std::size_t variant = 0; variant < sizes; ++variant) {
    const JobSeriesId id = catalog_.SeriesOf(position, variant);
    work_times_[id] = ExpectedDuration(catalog_[id], catalog_, catalog_.cluster());
    const double weight = (workload.mix.empty() ? 1 : workload.mix[variant].weight) * Cards(catalog_[id].gpus);
    gpus += weight;
    gpu_seconds += weight * Seconds(work_times_[id]);
  }
  return std::visit(MeanSeconds{.of_work = Ratio(gpu_seconds, gpus).value_or(0)}, workload.duration);
}

std::optional<std::uint64_t> Arrivals::CountOf(const Stream& stream) {
  const Workload& workload = *stream.workload;
  return workload.trace && workload.trace->saturate ? stream.saturation.size() : workload.count;
}

void Arrivals::Plan(std::uint32_t stream, SimTime previous) {
  Stream& source = streams_[stream];
  if (source.drawn >= CountOf(source).value_or(std::numeric_limits<std::uint32_t>::max())) return;
  Duration gap{};
  if (const Trace* trace = source.workload->trace.get()) {
    if (!trace->saturate) gap = source.workload->start + trace->rows[source.drawn].submit - previous;
  } else if (source.mean_gap_s > 0) {
    gap = FromSeconds(source.gaps.Exponential(source.mean_gap_s));
  } else if (const auto* every = std::get_if<EveryArrival>(&source.workload->arrival);
             every != nullptr && source.drawn > 0) {
    gap = every->gap;
  }
  if (previous + gap <= horizon_) due_.Push({previous + gap, stream});
}

JobArrival Arrivals::FromTrace(std::uint32_t stream, SimTime time) const {
  const Stream& source = streams_[stream];
  const Trace& trace = *source.workload->trace;
  const std::uint32_t position = trace.saturate ? source.saturation[source.drawn] : source.drawn;
  const TraceRow& row = trace.rows[position];
  JobArrival arrival{.time = time,
                     .series = catalog_.SeriesOf(stream, row.variant),
                     .copy = source.drawn < trace.rows.size() ? position : source.drawn,
                     .duration = trace.saturate ? kForever : row.duration};
  const bool has_limit = !source.workload->estimate && row.estimate != kForever;
  arrival.estimate = has_limit ? row.estimate : EstimateOf(catalog_[arrival.series], arrival.duration);
  return arrival;
}

JobArrival Arrivals::Pop() {
  const auto [time, stream] = due_.Pop();
  Stream& source = streams_[stream];
  if (source.workload->trace) {
    const JobArrival recorded = FromTrace(stream, time);
    ++source.drawn;
    Plan(stream, time);
    return recorded;
  }
  const std::vector<JobVariant>& mix = source.workload->mix;
  JobArrival arrival{.time = time,
                     .series = catalog_.SeriesOf(stream, mix.empty() ? 0 : DrawVariant(mix, source.sizes)),
                     .copy = source.drawn++};
  arrival.duration = std::visit(Draw{source.durations, work_times_, arrival.series}, source.workload->duration);
  arrival.estimate = EstimateOf(catalog_[arrival.series], arrival.duration);
  Plan(stream, time);
  return arrival;
}

}  // namespace fakefleet
