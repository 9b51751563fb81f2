#include "sim/ledger/ledger.h"

#include <algorithm>
#include <string_view>

#include "models/core/check.h"

namespace fakefleet {
namespace {

constexpr std::array<std::string_view, 6> kSampleNames{"gpus",         "gpus_allocated", "gpus_working",
                                                       "gpus_waiting", "pods_pending",   "pods_running"};
constexpr std::size_t kSamplesOfGpus = 4;

}  // namespace

Ledger::Ledger(const GpuResources& resources, SimTime warm)
    : resources_(resources), warm_(warm), series_(kSampleNames.size()) {
  levels_.gpus = resources.at_start();
  OpenBooks();
}

Ledger::Sample Ledger::Sampled(std::optional<GpuResourceId> resource) const {
  constexpr double kPerPart = 1 / static_cast<double>(kWholeCard.value);
  const auto cards = [resource](const GpuShares& gpus) {
    return static_cast<double>((resource ? gpus[*resource] : gpus.total()).value) * kPerPart;
  };
  return {cards(levels_.gpus),
          cards(levels_.gpus_allocated),
          cards(levels_.gpus_working),
          cards(levels_.wanted.all),
          static_cast<double>(levels_.pods_pending),
          static_cast<double>(levels_.pods_running)};
}

// Until there was a second resource, the series of the whole run was that of the first.
void Ledger::OpenBooks() {
  books_opened_ = resources_.size();
  for (const GpuResourceId resource : resources_.ids()) {
    books_.Reach(resource);
    if (books_opened_ == 1 || Index(resource) < series_by_resource_.size()) continue;
    series_by_resource_.Add(Index(resource) == 0 ? series_ : TimeSeries(kSampleNames.size()));
    series_by_resource_[resource].Extend(accounted_, Sample{});
    most_gpus_.At(resource) = resources_.at_start()[resource];
  }
}

void Ledger::Account(SimTime now) {
  if (books_opened_ != resources_.size()) OpenBooks();
  const Duration counted = Counted(accounted_, now);
  for (const GpuResourceId resource : IdsBelow<GpuResourceId>(books_opened_)) {
    Book& book = books_[resource];
    book.total += levels_.gpus[resource] * counted;
    book.allocated += levels_.gpus_allocated[resource] * counted;
    book.worked += levels_.gpus_working[resource] * counted;
    const UnworkedGpus unworked = levels_.Unworked(resource);
    book.held += unworked.held * counted;
    book.down += unworked.down * counted;
    book.policy += unworked.policy * counted;
    book.stranded += unworked.stranded * counted;
    book.fragmented += unworked.fragmented * counted;
    book.no_demand += unworked.no_demand * counted;
    if (books_opened_ == 1) break;
    series_by_resource_[resource].Extend(now, Sampled(resource));
    most_gpus_.At(resource) = std::max(most_gpus_[resource], levels_.gpus[resource]);
  }
  series_.Extend(now, Sampled(std::nullopt));
  accounted_ = now;
}

GpuShares Ledger::GpusForLoad() const {
  GpuShares gpus = levels_.gpus - resources_.Uncovered();
  most_gpus_.ForEach([&](GpuResourceId resource, GpuShare most) {
    if (gpus[resource] == GpuShare{}) gpus.At(resource) = most;
  });
  return gpus;
}

void Ledger::Audit() const {
  for (const Book& book : books_) {
    Check(std::min({book.useful, book.slowdown, book.lost, book.held, book.down, book.policy, book.stranded,
                    book.fragmented, book.no_demand}) >= 0,
          "no account of the ledger is negative");
    Check(book.worked <= book.allocated && book.allocated <= book.total, "no share of the GPU time is above 1");
    Check(book.worked + book.held + book.down + book.policy + book.stranded + book.fragmented + book.no_demand ==
              book.total,
          "a resource's accounts add up to its GPU time");
  }
  for (const GpuResourceId of : resources_.ids()) {
    Check(std::min({levels_.gpus_working[of], levels_.gpus_assumed[of], levels_.gpus_down[of]}) >= GpuShare{},
          "no level of the ledger is negative");
    Check(levels_.gpus_working[of] <= levels_.gpus_allocated[of] &&
              levels_.gpus_allocated[of] + levels_.gpus_down[of] <= levels_.gpus[of],
          "no share of the GPUs is above 1");
  }
}

void Ledger::Report(const Book& book, GpuShare gpus, GpuShare allocated, Metrics& metrics) const {
  Check(book.useful + book.slowdown + book.lost == book.worked, "all time spent working is useful, slowdown or lost");
  metrics[Metric::kGpus] = Cards(gpus);
  const std::optional<double> at_end = Ratio(Cards(allocated), Cards(gpus));
  metrics[Metric::kGpuAllocationFinal] = at_end;
  if (warm_ > SimTime{} && accounted_ <= warm_) return;
  metrics[Metric::kGpuAllocation] = book.total == 0 ? at_end : GpuHours(book.allocated) / GpuHours(book.total);
  for (const auto& [metric, time] : {std::pair{Metric::kGpuHoursTotal, book.total},
                                     {Metric::kGpuHoursUseful, book.useful},
                                     {Metric::kGpuHoursSlowdown, book.slowdown},
                                     {Metric::kGpuHoursLost, book.lost},
                                     {Metric::kGpuHoursHeld, book.held},
                                     {Metric::kGpuHoursDown, book.down},
                                     {Metric::kGpuHoursPolicy, book.policy},
                                     {Metric::kGpuHoursStranded, book.stranded},
                                     {Metric::kGpuHoursFragmented, book.fragmented},
                                     {Metric::kGpuHoursNoDemand, book.no_demand}}) {
    metrics[metric] = GpuHours(time);
  }
}

void Ledger::Report(RunResult& result, Recorder& recorder) {
  OpenBooks();
  const Sample last = Sampled(std::nullopt);
  for (std::size_t i = 0; i < kSampleNames.size(); ++i)
    series_.Write(recorder, i, std::string(kSampleNames.at(i)), last.at(i));
  Book all;
  for (const GpuResourceId resource : resources_.ids()) {
    const Book& book = books_[resource];
    Report(book, levels_.gpus[resource], levels_.gpus_allocated[resource], result.resources[Index(resource)].metrics);
    for (GpuTime Book::* account :
         {&Book::total, &Book::allocated, &Book::worked, &Book::useful, &Book::slowdown, &Book::lost, &Book::held,
          &Book::down, &Book::policy, &Book::stranded, &Book::fragmented, &Book::no_demand}) {
      all.*account += book.*account;
    }
    for (std::size_t i = 0; i < kSamplesOfGpus && result.is_mixed(); ++i) {
      series_by_resource_[resource].Write(recorder, i, SampleNameFor(kSampleNames.at(i), resources_.Name(resource)),
                                          Sampled(resource).at(i));
    }
  }
  Report(all, levels_.gpus.total(), levels_.gpus_allocated.total(), result.metrics);
  result.metrics[Metric::kPodsPending] = static_cast<double>(levels_.pods_pending);
  result.metrics[Metric::kPodsRunning] = static_cast<double>(levels_.pods_running);
}

}  // namespace fakefleet
