#include "cli/sweep/unknown_speeds.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/simulate.h"

namespace fakefleet {
namespace {

std::string WorkloadInWords(const Workload& workload) {
  if (workload.copies) return "workloads." + workload.name;
  return fmt::format("{} {}/{}", workload.job->kind, workload.job->namespace_name, workload.name);
}

std::string_view HowToStateUse(const Workload& workload) {
  if (workload.trace) return "workloads: [{trace: FILE, gpuUse: 0.4}] in a Scenario";
  return workload.copies ? "gpuUse: 0.4" : R"(the annotation fakefleet/gpu-use: "0.4")";
}

std::string SharesInWords(const std::map<std::string, double>& shares) {
  if (shares.size() == 1) return shares.begin()->first;
  std::vector<std::string> parts;
  parts.reserve(shares.size());
  for (const auto& [part, share] : shares)
    parts.push_back(fmt::format("{} ({:.3g}% of its devices)", part, 100 * share));
  return fmt::format("{}", fmt::join(parts, " or "));
}

}  // namespace

std::optional<InputError> UnknownSpeeds::Add(const std::string& case_name, const Scenario& scenario) {
  if (has_found_) return std::nullopt;
  for (OfferedParts& offered : PartsOnOffer(scenario)) {
    const Workload& workload = *offered.workload;
    Seen now{case_name, std::move(offered.shares), !workload.is_paced() && !offered.are_all_whole};
    std::vector<Seen>& earlier = seen_[{WorkloadInWords(workload), offered.pods}];
    const auto other = std::ranges::find_if(
        earlier, [&](const Seen& each) { return (each.is_unknown || now.is_unknown) && each.shares != now.shares; });
    if (other != earlier.end()) {
      has_found_ = true;
      return InputError{
          .file = workload.source.file ? *workload.source.file : "",
          .line = workload.source.line,
          .field = WorkloadInWords(workload),
          .problem =
              fmt::format("it gets {} with {}, but {} with {}, and with no profile or gpuUse it runs as fast on each",
                          SharesInWords(other->shares), other->case_name, SharesInWords(now.shares), case_name),
          .fix = fmt::format("state the part of a whole card that it keeps busy, such as {}", HowToStateUse(workload))};
    }
    const auto is_same = [&](const Seen& each) {
      return each.is_unknown == now.is_unknown && each.shares == now.shares;
    };
    if (std::ranges::none_of(earlier, is_same)) earlier.push_back(std::move(now));
  }
  return std::nullopt;
}

}  // namespace fakefleet
