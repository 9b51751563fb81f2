#include "reports/text/explanation.h"

#include <fmt/format.h>

#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

std::string At(SimTime time) { return FormatDuration(time.since_start); }

std::string Headline(const PodExplanation& pod) {
  const bool ended = pod.phase == PodPhase::kSucceeded || pod.phase == PodPhase::kFailed;
  std::string line = fmt::format("{} {} {}", pod.pod, ended ? "has" : "is", Name(pod.phase));
  if (!pod.node.empty()) line += fmt::format(" on {}", pod.node);
  if (!pod.reason.empty()) line += fmt::format(" ({})", pod.reason);
  if (pod.is_as_dumped) {
    const bool is_clusters = pod.dumped && !pod.dumped->message.empty();
    const bool repeats = !is_clusters && pod.attempt && pod.attempt->message == pod.message;
    return Paragraph("", line + ", as the dump stands") +
           (pod.message.empty() || is_clusters || repeats ? "" : Paragraph("  ", pod.message));
  }
  line += fmt::format(": submitted at {}", At(pod.submitted));
  if (pod.bound != kNever) line += fmt::format(", placed at {}", At(pod.bound));
  if (pod.finished != kNever) line += fmt::format(", ended at {}", At(pod.finished));
  std::string text = Paragraph("", line);
  const bool repeats_attempt = pod.attempt && pod.attempt->message == pod.message;
  if (!pod.message.empty() && !repeats_attempt) text += Paragraph("  ", pod.message);
  return text;
}

std::string ClustersWord(const PodExplanation& pod) {
  if (!pod.dumped || pod.dumped->message.empty()) return "";
  return fmt::format("\n{}:\n{}", pod.is_as_dumped ? "The cluster says" : "In the dump the cluster said",
                     Paragraph("  ", pod.dumped->message));
}

std::string ModelsWord(const PodExplanation& pod, const Attempt& attempt) {
  if (!attempt.chosen.empty()) return fmt::format("\nThe model would put it on {}.\n", Harmless(attempt.chosen));
  if (attempt.message.empty()) return "\nIn the model the pod alone would find a node.\n";
  if (pod.dumped && pod.dumped->message == attempt.message) return "The model says the same.\n";
  return "\nThe model says:\n" + Paragraph("  ", attempt.message);
}

std::string Decision(const Attempt& attempt) {
  if (!attempt.chosen.empty()) {
    return fmt::format("\nAt {} the scheduler chose {}.\n", At(attempt.time), Harmless(attempt.chosen));
  }
  if (attempt.message.empty()) return fmt::format("\nAt {} the pod alone would have found a node.\n", At(attempt.time));
  return fmt::format("\nAt {} the scheduler said:\n{}", At(attempt.time), Paragraph("  ", attempt.message));
}

std::string Preemption(const Attempt& attempt) {
  if (attempt.nominated.empty()) return "";
  std::string text = fmt::format("\nPreemption nominated {}", Harmless(attempt.nominated));
  if (attempt.victims.empty()) return text + ".\n";
  text += fmt::format(" and evicts {} there\n", Counted(attempt.victims.size(), "pod"));
  return text + Paragraph("  ", fmt::to_string(fmt::join(attempt.victims, ", ")));
}

// On a line of its own and never wrapped, so that it can be pasted.
std::string Settings(const Suggestion& suggestion) {
  std::string text;
  for (const std::string& setting : suggestion.settings) text += " --set " + Harmless(ShellQuote(setting));
  return text.empty() ? "" : fmt::format("     {}\n", text);
}

bool RestsOnTheDump(const Suggestion& suggestion) { return !suggestion.is_proved && suggestion.node.empty(); }

std::string FormatSuggestion(const Suggestion& suggestion) {
  const std::string outcome = suggestion.node.empty() ? "" : fmt::format("; it then goes to {}", suggestion.node);
  if (RestsOnTheDump(suggestion) && suggestion.hurts.empty()) return Paragraph("  - ", suggestion.change);
  const std::string_view nobody = suggestion.is_proved ? "no other job in this run" : "nobody that is known of";
  return Paragraph("  - ", suggestion.change + outcome) + Settings(suggestion) +
         Paragraph("      hurts: ", suggestion.hurts.empty() ? nobody : std::string_view(suggestion.hurts));
}

std::string Suggestions(const PodExplanation& pod) {
  if (!pod.held_with.empty() && pod.attempt && pod.suggestions.empty()) {
    return fmt::format("\nThe policy holds it back with its job. To see what would start them: --job {}\n",
                       Harmless(ShellQuote(pod.held_with)));
  }
  const bool found_no_node = pod.attempt && pod.attempt->chosen.empty() && pod.attempt->nominated.empty();
  if (pod.suggestions.empty()) {
    const bool stuck = pod.phase == PodPhase::kPending && found_no_node;
    return stuck ? "\nNone of the small changes that were tried would start it.\n--job NS/NAME tries changes to its "
                   "whole job, the policy and the nodes.\n"
                 : "";
  }
  const bool is_past = found_no_node && (pod.phase != PodPhase::kPending || !pod.node.empty());
  const std::string_view remedy = pod.node.empty() ? "start it" : "make it run";
  return FormatSuggestions(is_past ? "have started it sooner" : remedy, pod.suggestions);
}

}  // namespace

std::string FormatCauses(std::span<const std::string> causes) {
  std::string text = causes.empty() ? "" : "\nWhy\n";
  for (const std::string& cause : causes) text += Paragraph("  - ", cause);
  return text;
}

std::string FormatSuggestions(std::string_view effect, std::span<const Suggestion> suggestions) {
  std::string fixes, proved, unproved;
  for (const Suggestion& each : suggestions)
    (each.is_proved ? proved : RestsOnTheDump(each) ? fixes : unproved) += FormatSuggestion(each);
  if (!fixes.empty()) fixes.insert(0, "\nWhat to do (by what the cluster shows; no run bears it out)\n");
  if (!proved.empty()) proved.insert(0, fmt::format("\nWhat would {} (each was run alone, and works)\n", effect));
  if (!unproved.empty())
    unproved.insert(0, "\nWhat would make room at that moment (by the scheduler's filters; not run)\n");
  return fixes + proved + unproved;
}

std::string FormatExplanation(const PodExplanation& explanation, NodeListing listing) {
  if (explanation.is_refused) {
    return Paragraph("", explanation.pod + " does not exist: the API server refuses it (FailedCreate)") +
           Paragraph("  ", explanation.message) + FormatCauses(explanation.causes) +
           FormatSuggestions("start it", explanation.suggestions);
  }
  std::string text = Headline(explanation) + ClustersWord(explanation);
  if (const auto& attempt = explanation.attempt) {
    text += explanation.is_as_dumped ? ModelsWord(explanation, *attempt) : Decision(*attempt);
    text += FormatFeasibleNodes(*attempt, listing) + FormatRefusingNodes(*attempt, listing) + Preemption(*attempt);
  } else if (explanation.node.empty()) {
    text += explanation.held_with.empty() ? "\nThe scheduler never tried to place it.\n"
                                          : "\nIt gets no node until its queue lets its job in.\n";
  } else if (!explanation.names_node) {
    text += "\nThe policy placed it together with its job.\n";
  } else if (!explanation.dumped) {
    text += "\nIt names its node, so the scheduler had no say.\n";
  }
  return text + FormatCauses(explanation.causes) + Suggestions(explanation);
}

}  // namespace fakefleet
