#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A guess that the user allowed travels, and is stored, as a warning with a mark. Findings open with those.
namespace fakefleet {

inline constexpr std::string_view kGuessMark = "guessed: ";
inline constexpr std::string_view kHowToAllowGuesses = " (or go on with a guess: --allow-guesses)";

inline std::string GuessWarning(std::string_view description) { return std::string(kGuessMark).append(description); }

// `findings`, opened by a sentence for each of the first distinct guesses among the warnings.
inline std::vector<std::string> GuessFindings(std::span<const std::string> warnings,
                                              std::vector<std::string> findings = {}) {
  constexpr std::size_t kMostListed = 3;
  std::vector<std::string> opening;
  for (const std::string& warning : warnings) {
    if (!warning.starts_with(kGuessMark)) continue;
    std::string sentence = "This answer rests on a guess: " + warning.substr(kGuessMark.size());
    if (std::ranges::find(opening, sentence) != opening.end()) continue;
    if (opening.size() == kMostListed) sentence = "The warnings list more guesses.";
    opening.push_back(std::move(sentence));
    if (opening.size() > kMostListed) break;
  }
  findings.insert(findings.begin(), opening.begin(), opening.end());
  return findings;
}

}  // namespace fakefleet
