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
  line += fmt::format(": submitted at {}", At(pod.submitted));
  if (pod.bound != kNever) line += fmt::format(", placed at {}", At(pod.bound));
  if (pod.finished != kNever) line += fmt::format(", ended at {}", At(pod.finished));
  std::string text = Paragraph("", line);
  const bool repeats_attempt = pod.attempt && pod.attempt->message == pod.message;
  if (!pod.message.empty() && !repeats_attempt) text += Paragraph("  ", pod.message);
  return text;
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

std::string Causes(const PodExplanation& pod) {
  std::string text = pod.causes.empty() ? "" : "\nWhy\n";
  for (const std::string& cause : pod.causes) text += Paragraph("  - ", cause);
  return text;
}

// On a line of its own and never wrapped, so that it can be pasted.
std::string Settings(const Suggestion& suggestion) {
  std::string text;
  for (const std::string& setting : suggestion.settings) text += " --set " + Harmless(ShellQuote(setting));
  return text.empty() ? "" : fmt::format("     {}\n", text);
}

std::string Suggestions(const PodExplanation& pod) {
  if (!pod.held_with.empty()) {
    return fmt::format("\nThe policy holds it back with its job. To see what would start them: --job {}\n",
                       Harmless(ShellQuote(pod.held_with)));
  }
  const bool found_no_node = pod.attempt && pod.attempt->chosen.empty() && pod.attempt->nominated.empty();
  if (pod.suggestions.empty()) {
    const bool stuck = pod.phase == PodPhase::kPending && found_no_node;
    return stuck ? "\nNone of the small changes that were tried would start it.\n" : "";
  }
  const bool is_past = found_no_node && (pod.phase != PodPhase::kPending || !pod.node.empty());
  const std::string_view remedy = pod.node.empty() ? "start it" : "make it run";
  std::string text =
      fmt::format("\nWhat would {} ({})\n", is_past ? "have started it then" : remedy,
                  pod.suggestions.size() == 1 ? "tried, and it works" : "each was tried alone, and works");
  for (const Suggestion& suggestion : pod.suggestions) text += FormatSuggestion(suggestion);
  return text;
}

}  // namespace

std::string FormatSuggestion(const Suggestion& suggestion) {
  const std::string outcome = suggestion.node.empty() ? "" : fmt::format("; it then goes to {}", suggestion.node);
  return Paragraph("  - ", suggestion.change + outcome) + Settings(suggestion);
}

std::string FormatExplanation(const PodExplanation& explanation, NodeListing listing) {
  std::string text = Headline(explanation);
  if (const auto& attempt = explanation.attempt) {
    text += Decision(*attempt) + FormatFeasibleNodes(*attempt, listing) + FormatRefusingNodes(*attempt, listing) +
            Preemption(*attempt);
  } else if (explanation.node.empty()) {
    text += "\nThe scheduler never tried to place it.\n";
  } else if (!explanation.names_node) {
    text += "\nThe policy placed it together with its job.\n";
  } else {
    text += "\nIt names its node, so the scheduler had no say.\n";
  }
  return text + Causes(explanation) + Suggestions(explanation);
}

}  // namespace fakefleet
