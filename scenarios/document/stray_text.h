#pragma once

#include <optional>
#include <string>
#include <string_view>

// What gets into a manifest when it is pasted from a page or a terminal, or was never rendered. The same text can be
// harmless elsewhere, as ${HOME} is in a command, so ask only once something is known to be wrong.
namespace fakefleet {

struct StrayText {
  std::string_view what, fix;
  // There is no manifest to keep, so this says more than the prompt or fence before it.
  bool replaces_manifest = false;

  // "`holder` holds WHAT: FIX"
  [[nodiscard]] std::string AdviceOn(std::string_view holder) const;
};

inline constexpr StrayText kUnrenderedTemplate{.what = "an unrendered template",
                                               .fix = "render it first, with helm template or the like"};
inline constexpr StrayText kDescription{
    .what = "the output of kubectl describe",
    .fix = "use kubectl get -o yaml instead, as in kubectl get nodes,pods -A -o yaml",
    .replaces_manifest = true};
inline constexpr StrayText kJsonComment{.what = "a comment", .fix = "remove it, since JSON has none"};
inline constexpr std::string_view kSaveAsUtf8 = "save the file as UTF-8, not as Latin-1 or Windows-1252";

// A character at either end of `text` that only looks like a space, a quote or a dash.
std::optional<StrayText> FindLookalikeAtEnds(std::string_view text);

// Such a character anywhere in `text`, or a placeholder that was never filled in.
std::optional<StrayText> FindStrayText(std::string_view text);

// What a line without indentation is, if it belongs around a manifest rather than in it. Requires a line that is not
// empty.
std::optional<StrayText> RecogniseStrayLine(std::string_view line);

// Which output of kubectl a text starts with, also if a spreadsheet has parted its cells.
std::optional<StrayText> RecogniseKubectlOutput(std::string_view text);

}  // namespace fakefleet
