
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "reports/text/explanation.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::size_t kMostLines = 8;
constexpr std::size_t kListWidth = 60;

std::string Headline(const JobExplanation& job) {
  const bool ended = job.state == PodPhase::kSucceeded || job.state == PodPhase::kFailed;
  std::string line =
      fmt::format("{} {} {} {} under {}", job.kind, job.job, ended ? "has" : "is", Name(job.state), job.policy);
  const std::string note = job.suspended ? "It is suspended, so it creates no pods.\n" : "";
  if (job.is_as_dumped) return Paragraph("", line + ", as the dump stands") + note;
  line += ": submitted at " + FormatDuration(job.submitted.since_start);
  if (job.started != kNever) {
    line += fmt::format(", started at {} on {}", FormatDuration(job.started.since_start), Counted(job.nodes, "node"));
    if (job.racks > 1) line += " in " + Counted(job.racks, "rack");
  }
  if (job.restarts > 0) line += ", restarted " + Counted(job.restarts, "time");
  if (job.finished != kNever) line += ", ended at " + FormatDuration(job.finished.since_start);
  if (job.wait && *job.wait > Duration{}) line += fmt::format("; queued for {} in all", FormatDuration(*job.wait));
  return Paragraph("", line) + note;
}

// Pods that stand alike share a line.
std::string RoleLines(const RoleStanding& role) {
  const auto standing = [](const JobPod* pod) {
    return std::tuple(pod->phase, pod->node.empty(), std::string_view(pod->reason), std::string_view(pod->message));
  };
  std::vector<const JobPod*> pods;
  pods.reserve(role.pods.size());
  for (const JobPod& pod : role.pods) pods.push_back(&pod);
  std::ranges::stable_sort(pods, {}, standing);

  std::string text = fmt::format("\n{}\n", role.name.empty() ? "Pods" : Harmless(role.name));
  if (role.refused > 0) {
    text +=
        fmt::format("  {} not created (FailedCreate)\n", WithCommas(role.refused)) + Paragraph("    ", role.refusal);
  } else if (pods.empty()) {
    return text + (role.is_created_last ? "  not created: that happens once the other pods run\n" : "  none created\n");
  }
  for (auto first = pods.begin(); first != pods.end();) {
    const auto last = std::ranges::upper_bound(first, pods.end(), standing(*first), {}, standing);
    const JobPod& pod = **first;
    std::vector<std::string_view> nodes;
    for (auto each = first; each != last; ++each) nodes.emplace_back((*each)->node);
    std::string line = fmt::format("{} {}", WithCommas(nodes.size()), Name(pod.phase));
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    if (!pod.node.empty()) line += " on " + NameRanges(nodes, kListWidth);
    if (!pod.reason.empty()) line += fmt::format(" ({}), such as {}", pod.reason, pod.name);
    text += Paragraph("  ", line) + (pod.message.empty() ? "" : Paragraph("    ", pod.message));
    first = last;
  }
  return text;
}

std::string_view Words(Holder::Standing standing) {
  switch (standing) {
    case Holder::Standing::kWorking:
      return "working";
    case Holder::Standing::kWorkingForEver:
      return "working, with no end set";
    case Holder::Standing::kHalfStarted:
      return "half started, and waiting for more";
    case Holder::Standing::kEnded:
      return "ended, but its workers were left running";
    case Holder::Standing::kIdle:
      break;
  }
  return "not working";
}

std::string Holders(const Shortfall& shortfall) {
  const std::vector<Holder>& holders = shortfall.holders;
  if (holders.empty()) return "";
  const std::string lacks = fmt::to_string(fmt::join(shortfall.lacks, ", "));
  std::string text =
      "\n" + Paragraph("", shortfall.queue.empty()
                               ? fmt::format("Who holds the {} that it lacks", lacks)
                               : fmt::format("Who holds the quota of {} that it lacks in {}", lacks, shortfall.queue));
  for (const Holder& holder : std::span(holders).first(std::min(holders.size(), kMostLines))) {
    const std::string gpus =
        holder.gpus > 0 ? fmt::format(" with {:g} GPU{}", holder.gpus, holder.gpus == 1 ? "" : "s") : "";
    text += Paragraph(
        "  - ", fmt::format("{}: {}{}; {}", holder.job, Counted(holder.pods, "pod"), gpus, Words(holder.standing)));
  }
  if (holders.size() > kMostLines) text += fmt::format("  and {}\n", Counted(holders.size() - kMostLines, "more job"));
  if (shortfall.is_deadlocked) {
    text += Paragraph("", "This is a deadlock: half-started jobs hold their nodes while they wait for each other's.");
  }
  return text;
}

std::string Wait(const JobExplanation& job, const Shortfall& shortfall) {
  if (shortfall.refused > 0) {
    return FormatCauses(job.causes) + Holders(shortfall) + FormatSuggestions("start the whole job", job.suggestions);
  }
  const std::string gate = shortfall.queue.empty() ? "" : fmt::format(", but {} holds it back", shortfall.queue);
  const std::string room =
      fmt::format("It has nodes for {} and needs {} more; {} would fit now{}.", Counted(shortfall.placed, "pod"),
                  WithCommas(shortfall.needed), WithCommas(shortfall.fit_now), gate);
  // Of pods behind a scheduling gate, none has been held against the nodes.
  const bool is_gated = !job.causes.empty() && !job.causes_are_of_nodes && gate.empty();
  const std::string text = FormatCauses(job.causes) + (is_gated ? "" : "\n" + Paragraph("", room)) + Holders(shortfall);
  if (is_gated || !job.suggestions.empty()) return text + FormatSuggestions("start the whole job", job.suggestions);
  return text + "\nNone of the changes that were tried would start it.\n" +
         (gate.empty() ? "--pod NS/NAME shows why each node refuses one of its pods.\n" : "");
}

}  // namespace

std::string FormatJobExplanation(const JobExplanation& job) {
  std::string text = Headline(job);
  for (const RoleStanding& role : job.roles) text += RoleLines(role);
  if (job.shortfall) return text + Wait(job, *job.shortfall);
  return text + FormatCauses(job.causes) + FormatSuggestions("start the whole job", job.suggestions);
}

}  // namespace fakefleet
