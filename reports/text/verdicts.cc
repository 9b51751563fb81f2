
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "reports/text/explanation.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

constexpr std::size_t kNamesWidth = 28;
constexpr std::size_t kMostScoreRows = 8;
constexpr std::size_t kMostDetailRows = 5;

using Nodes = std::vector<const NodeVerdict*>;

template <typename Predicate>
Nodes Select(const Attempt& attempt, Predicate wanted) {
  Nodes nodes;
  for (const NodeVerdict& node : attempt.nodes) {
    if (wanted(node)) nodes.push_back(&node);
  }
  return nodes;
}

// Groups come in the order of their first nodes.
std::vector<Nodes> GroupBy(const Nodes& nodes, const std::function<std::string(const NodeVerdict&)>& key) {
  std::vector<Nodes> groups;
  std::map<std::string, std::size_t> places;
  for (const NodeVerdict* node : nodes) {
    const auto [place, is_new] = places.try_emplace(key(*node), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(node);
  }
  return groups;
}

void SortLargestFirst(std::vector<Nodes>& groups) { std::ranges::stable_sort(groups, std::greater{}, &Nodes::size); }

std::string Names(const Nodes& nodes) {
  std::vector<std::string_view> names;
  for (const NodeVerdict* node : nodes) names.emplace_back(node->node);
  return NameRanges(names, kNamesWidth);
}

// Drops the groups that a grouped listing has no room for, and returns the number of their nodes.
std::size_t CutShort(std::vector<Nodes>& groups, std::size_t most, NodeListing listing) {
  std::size_t dropped = 0;
  // A line that stands for a single other line saves nothing.
  if (listing == NodeListing::kEvery || groups.size() <= most + 1) return dropped;
  for (; groups.size() > most; groups.pop_back()) dropped += groups.back().size();
  return dropped;
}

std::string LeftOutLine(std::size_t nodes, std::size_t indent) {
  if (nodes == 0) return "";
  return fmt::format("{:{}}and {}; --all-nodes lists every one\n", "", indent, Counted(nodes, "more node"));
}

std::int64_t ScoreOf(const NodeVerdict& node, const std::string& plugin) {
  const auto found = std::ranges::find(node.scores, plugin, &PluginScore::plugin);
  return found == node.scores.end() ? 0 : found->weighted;
}

std::vector<Nodes> RankedGroups(Nodes nodes, const std::string& chosen, NodeListing listing) {
  std::ranges::stable_sort(nodes, std::greater{},
                           [&](const NodeVerdict* node) { return std::pair(node->node == chosen, node->total); });
  return GroupBy(nodes, [&](const NodeVerdict& node) {
    if (listing == NodeListing::kEvery || node.node == chosen) return node.node;
    std::string key;
    for (const PluginScore& score : node.scores) key += fmt::format(" {}", score.weighted);
    return key;
  });
}

// A plugin that gives every node the same score decides nothing, so it gets a footnote in place of a column.
std::string ScoreTable(const Nodes& nodes, const std::string& chosen, NodeListing listing) {
  std::vector<Column> columns{{.heading = "NODE"}, {.heading = "TOTAL", .align = Align::kRight}};
  std::vector<std::string> deciding;
  std::vector<std::string> level;
  for (const PluginScore& score : nodes.front()->scores) {
    const auto same = [&](const NodeVerdict* node) { return ScoreOf(*node, score.plugin) == score.weighted; };
    if (std::ranges::all_of(nodes, same)) {
      level.push_back(fmt::format("{} {}", score.plugin, score.weighted));
    } else {
      deciding.push_back(score.plugin);
      columns.push_back({.heading = score.plugin, .align = Align::kRight});
    }
  }

  std::vector<Nodes> groups = RankedGroups(nodes, chosen, listing);
  const std::size_t left_out = CutShort(groups, kMostScoreRows, listing);
  Table table(std::move(columns));
  for (const Nodes& group : groups) {
    const NodeVerdict& node = *group.front();
    std::vector<std::string> row{node.node == chosen ? chosen + " (chosen)" : Names(group), fmt::to_string(node.total)};
    for (const std::string& plugin : deciding) row.push_back(fmt::to_string(ScoreOf(node, plugin)));
    table.Add(std::move(row));
  }
  std::string text = table.Format(2) + LeftOutLine(left_out, 2);
  if (!level.empty()) text += Paragraph("  Equal on all: ", fmt::to_string(fmt::join(level, ", ")));
  const auto best = std::ranges::count(nodes, groups.front().front()->total, &NodeVerdict::total);
  if (best > 1) text += fmt::format("  {} nodes tie for the best total; the seed picks one.\n", best);
  return text;
}

std::string Reasons(const NodeVerdict& node) { return fmt::to_string(fmt::join(node.reasons, "; ")); }

std::string RefusalEntry(const Nodes& nodes, NodeListing listing) {
  std::vector<Nodes> groups =
      GroupBy(nodes, listing == NodeListing::kEvery ? &NodeVerdict::node : &NodeVerdict::detail);
  SortLargestFirst(groups);
  const std::size_t left_out = CutShort(groups, kMostDetailRows, listing);
  Table table({{}, {}});
  for (const Nodes& group : groups) table.Add({Names(group), group.front()->detail});
  return Paragraph("  ", fmt::format("{} ({})", Reasons(*nodes.front()), Counted(nodes.size(), "node"))) +
         table.Format(4) + LeftOutLine(left_out, 4);
}

}  // namespace

std::string FormatFeasibleNodes(const Attempt& attempt, NodeListing listing) {
  const Nodes feasible = Select(attempt, [](const NodeVerdict& node) { return node.reasons.empty(); });
  if (feasible.empty()) return "";
  const Nodes scored = Select(attempt, [](const NodeVerdict& node) { return !node.scores.empty(); });
  const Nodes unseen = Select(attempt, [](const NodeVerdict& node) { return node.reasons.empty() && !node.sampled; });

  std::string text =
      fmt::format("\nNodes that fit: {} of {}\n", WithCommas(feasible.size()), WithCommas(attempt.nodes.size()));
  if (scored.empty()) {
    text += Paragraph(
        "  ", attempt.chosen.empty() ? Names(feasible) : fmt::format("{} was chosen without scoring.", attempt.chosen));
  } else {
    text += ScoreTable(scored, attempt.chosen, listing);
  }
  if (!unseen.empty()) {
    text += Paragraph("  ", fmt::format("Node sampling stopped before it came to {} of them: {}.",
                                        WithCommas(unseen.size()), Names(unseen)));
  }
  return text;
}

std::string FormatRefusingNodes(const Attempt& attempt, NodeListing listing) {
  const Nodes refusing = Select(attempt, [](const NodeVerdict& node) { return !node.reasons.empty(); });
  if (refusing.empty()) return "";
  std::vector<Nodes> groups = GroupBy(refusing, Reasons);
  SortLargestFirst(groups);
  std::string text =
      fmt::format("\nNodes that do not fit: {} of {}\n", WithCommas(refusing.size()), WithCommas(attempt.nodes.size()));
  for (const Nodes& group : groups) text += RefusalEntry(group, listing);
  return text;
}

}  // namespace fakefleet
