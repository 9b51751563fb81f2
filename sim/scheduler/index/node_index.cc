#include "sim/scheduler/index/node_index.h"

#include <algorithm>

namespace fakefleet {
namespace {

constexpr std::size_t kLongestShortlist = 16;
constexpr std::size_t kMostTrees = 16;
constexpr std::size_t kFewGroups = 64;
// Bringing one node up to date, in a tree or a shortlist, costs about as much as scanning this many rows.
constexpr std::int64_t kRowsPerUpdate = 40;

bool NeedsComparison(const ShapePlugins& plugins) {
  return plugins.scores_by_neighbours() || !plugins.facts().summary().ranked_alike;
}

bool KernelSuffices(const ShapePlugins& plugins, const Columns::Plan& plan) {
  return plan.checks_room && plan.scores && plugins.facts().summary().all_alike && !plugins.facts().summary().scores;
}

constexpr auto kOneNodeEach = [](std::size_t) -> std::size_t { return 1; };

}  // namespace

NodeIndex::NodeIndex(const Cluster& cluster, Sampling& sampling, RandomStream tie_breaks, bool counts_effort)
    : cluster_(cluster),
      sampling_(sampling),
      random_(tie_breaks),
      counts_effort_(counts_effort),
      bitmaps_(cluster, sampling),
      bitmap_search_(sampling),
      columns_(cluster, [&sampling](std::size_t row) { return sampling.order()[row]; }),
      scores_(cluster.nodes().size() + kScanPadding) {
  columns_.Resize(cluster.nodes().size());
}

std::optional<NodeId> NodeIndex::Best(const ShapePlugins& plugins, PodId self) {
  const std::size_t nodes = cluster_.nodes().size();
  if (nodes == 0) return std::nullopt;
  if (const NodeId nominated = self == kNo<PodId> ? kNo<NodeId> : cluster_.pods()[self].nominated;
      nominated != kNo<NodeId> && plugins.Filter(nominated, self) == Verdict::kFeasible) {
    NoteEffort(1, 1);
    return nominated;
  }
  if (const auto listed = plugins.ListedNodes(self)) return FromList(plugins, self, *listed);
  plugins.PrefetchRequests();
  ShapeMemory& memory = memories_.Reach(plugins.id());
  if (memory.has_shortlist && UpdateShortlist(plugins, memory))
    return FromList(plugins, self, {.nodes = memory.shortlist});

  const std::size_t enough = sampling_.Enough(*plugins.shape().profile, nodes);
  const bool goes_by_state = !plugins.scores_by_neighbours() && !plugins.filters_by_neighbours() &&
                             !cluster_.has_nominees() && !plugins.facts().by_node();
  if (enough == nodes && goes_by_state) return FromGroups(plugins, memory);
  if (!NeedsComparison(plugins) && plugins.filters_by_own_node()) {
    if (EarnsTree(plugins, memory)) return FromTree(plugins, memory, enough);
  } else if (const BitmapIndex* const bitmaps = bitmaps_.For(plugins, memory.last_examined)) {
    return FromBitmaps(*bitmaps, self, memory, enough);
  }
  return FromWindow(plugins, self, memory, enough);
}

bool NodeIndex::UpdateShortlist(const ShapePlugins& plugins, ShapeMemory& memory) const {
  const ChangeLog& changes = cluster_.changes();
  const std::size_t nodes = cluster_.nodes().size();
  std::vector<NodeId>& list = memory.shortlist;
  memory.has_shortlist = changes.end() - memory.listed_at <= kLongestShortlist + nodes / kRowsPerUpdate;
  if (!memory.has_shortlist) return false;
  std::erase_if(list, [&](NodeId node) { return !plugins.Fits(node); });
  changes.CatchUp(memory.listed_at, nodes, [&](NodeId node) {
    if (list.size() <= kLongestShortlist && plugins.Fits(node) && std::ranges::find(list, node) == list.end()) {
      list.push_back(node);
    }
  });
  return memory.has_shortlist = list.size() <= kLongestShortlist;
}

// A shape gets a tree once that would have saved the cost of building it, and loses it when the savings are used up.
bool NodeIndex::EarnsTree(const ShapePlugins& plugins, ShapeMemory& memory) {
  const auto build_cost = static_cast<std::int64_t>(cluster_.nodes().size()) * kRowsPerUpdate;
  const ChangeLog::Position now = cluster_.changes().end();
  const auto updates = static_cast<std::int64_t>(now - std::exchange(memory.asked_at, now));
  // Bounds make a scan dearer, and a filter that is asked about each node much dearer.
  const std::int64_t cost_of_a_row =
      plugins.asks_each_node() ? kRowsPerUpdate / 2 : 1 + (plugins.filters_by_other_nodes() ? 2 : 0);
  memory.tree_savings += static_cast<std::int64_t>(memory.last_examined) * cost_of_a_row - updates * kRowsPerUpdate;
  if (const std::uint64_t state = plugins.BoundsDigest(); std::exchange(memory.tree_state, state) != state) {
    memory.tree_at = ChangeLog::kUnread;
    memory.tree_savings -= build_cost / 2;
  }
  memory.tree_savings = std::clamp<std::int64_t>(memory.tree_savings, 0, build_cost);
  if (!memory.tree && memory.tree_savings == build_cost && trees_ < kMostTrees) {
    memory.tree = std::make_unique<ScoreTree>(cluster_.nodes().size());
    memory.tree_at = ChangeLog::kUnread;
    ++trees_;
  } else if (memory.tree && memory.tree_savings == 0) {
    memory.tree.reset();
    --trees_;
  }
  return memory.tree != nullptr;
}

template <typename NodeOf>
std::size_t NodeIndex::Refine(const ShapePlugins& plugins, const Columns::Plan& plan, std::size_t first,
                              std::size_t last, NodeOf node_of) {
  std::size_t feasible = 0;
  for (std::size_t row = first; row < last; ++row) {
    if (scores_[row] == kUnfit) continue;
    const NodeId node = node_of(row);
    const NodeFacts facts = plugins.facts().Of(node);
    if (facts.verdict != Verdict::kFeasible || (!plan.checks_room && !plugins.Fits(node))) {
      scores_[row] = kUnfit;
      continue;
    }
    scores_[row] = plan.scores ? scores_[row] + facts.score : static_cast<std::int32_t>(plugins.OwnScore(node));
    ++feasible;
  }
  return feasible;
}

template <typename NodeOf, typename SizeOf>
std::size_t NodeIndex::Pick(const ShapePlugins& plugins, std::span<std::int32_t> scores, bool compare, NodeOf node_of,
                            SizeOf size_of) {
  const std::size_t rows = scores.size();
  if (compare) {
    rows_.resize(rows + 1);
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < rows; ++row) {
      rows_[count] = row;
      count += scores[row] == kUnfit ? 0 : 1;
    }
    rows_.resize(count);
    feasible_.resize(count);
    std::ranges::transform(rows_, feasible_.begin(), node_of);
    compared_.assign(rows, 0);
    const auto add = [&](std::string_view /*plugin*/, std::int64_t weight, std::span<const std::int32_t> percent) {
      for (std::size_t i = 0; i < percent.size(); ++i)
        compared_[rows_[i]] += static_cast<std::int32_t>(weight) * percent[i];
    };
    plugins.Score(ShapePlugins::Scores::kTelling, feasible_, add);
    for (const std::uint32_t row : rows_) scores[row] += compared_[row];
  }
  const auto exact = [&](std::size_t row) {
    return static_cast<std::int32_t>(plugins.OwnScore(node_of(row))) + (compare ? compared_[row] : 0);
  };
  // A row that reaches the highest bound is a winner, so mostly one exact score is all it takes.
  while (true) {
    const std::int32_t top = FindTop(scores, rows_);
    std::size_t nodes = 0;
    for (const std::uint32_t row : rows_) nodes += size_of(row);
    std::size_t skip = random_.Below(nodes);
    auto drawn = rows_.begin();
    if (nodes == rows_.size()) {
      drawn += static_cast<std::ptrdiff_t>(skip);
    } else {
      for (; skip >= size_of(*drawn); ++drawn) skip -= size_of(*drawn);
    }
    if (exact(*drawn) == top) return *drawn;
    for (const std::uint32_t row : rows_) scores[row] = exact(row);
  }
}

std::optional<NodeId> NodeIndex::FromList(const ShapePlugins& plugins, PodId self, ShapePlugins::NodeList list) {
  const std::span<const NodeId> nodes = list.nodes;
  const bool by_name = list.by_name();
  const std::size_t enough =
      sampling_.Enough(*plugins.shape().profile, by_name ? nodes.size() : cluster_.nodes().size());
  listed_.assign(nodes.begin(), nodes.end());
  std::ranges::sort(listed_, {}, [&](NodeId node) { return sampling_.StepsTo(node); });
  std::size_t examined = 0;
  std::size_t found = 0;
  while (examined < listed_.size() && found < enough) {
    const NodeId node = listed_[examined++];
    if (plugins.Filter(node, self) == Verdict::kFeasible) listed_[found++] = node;
  }
  if (!by_name) examined = found == enough ? sampling_.StepsTo(listed_[found - 1]) + 1 : cluster_.nodes().size();
  sampling_.Advance(examined);
  NoteEffort(examined, found);
  if (found < 2) return found == 0 ? std::nullopt : std::optional{listed_.front()};
  for (std::size_t row = 0; row < found; ++row)
    scores_[row] = static_cast<std::int32_t>(plugins.OwnScore(listed_[row]));
  const bool compare = NeedsComparison(plugins);
  return listed_[Pick(
      plugins, std::span(scores_).first(found), compare, [&](std::size_t row) { return listed_[row]; }, kOneNodeEach)];
}

NodeIndex::BandScan NodeIndex::ScanBands(const ShapePlugins& plugins, const Columns::Plan& plan,
                                         const std::optional<Columns::Ceiling>& ceiling, std::int32_t margin) {
  const StateGroups& groups = *groups_;
  const bool kernel_suffices = KernelSuffices(plugins, plan);
  BandScan scan;
  for (std::size_t band = 0; scan.rows < groups.size(); ++band) {
    const std::size_t end = ceiling ? groups.EndOf(band) : groups.size();
    if (end == scan.rows) continue;
    if (ceiling && scan.found > 0 && ceiling->Above(StateGroups::LeastLoadOn(band)) < scan.top - margin) break;
    ScanResult more = ScanRows(plan.scan, scan.rows, end - scan.rows, &scores_[scan.rows]);
    if (!kernel_suffices) {
      more.fitting =
          Refine(plugins, plan, scan.rows, end, [&](std::size_t row) { return groups.Members(row).front(); });
      more.top = std::ranges::max(std::span(scores_).subspan(scan.rows, end - scan.rows));
    }
    if (more.top > scan.top) scan.first_at_top = scan.rows;
    if (more.top >= scan.top) scan.end_at_top = end;
    scan.top = std::max(scan.top, more.top);
    scan.found += more.fitting;
    scan.rows = end;
  }
  return scan;
}

// The first `scanned` groups have their scores already.
std::size_t NodeIndex::CountFeasible(const ShapePlugins& plugins, const Columns::Plan& plan, std::size_t scanned) {
  const StateGroups& groups = *groups_;
  if (scanned < groups.size()) {
    ScanRows(plan.scan, scanned, groups.size() - scanned, &scores_[scanned]);
    if (!KernelSuffices(plugins, plan))
      Refine(plugins, plan, scanned, groups.size(), [&](std::size_t row) { return groups.Members(row).front(); });
  }
  std::size_t feasible = 0;
  for (std::size_t row = 0; row < groups.size(); ++row)
    feasible += groups.Members(row).size() * static_cast<std::size_t>(scores_[row] != kUnfit);
  return feasible;
}

std::optional<NodeId> NodeIndex::FromGroups(const ShapePlugins& plugins, ShapeMemory& memory) {
  if (!groups_) groups_ = std::make_unique<StateGroups>(cluster_);
  StateGroups& groups = *groups_;
  groups.Refresh();
  const Columns::Plan& plan = groups.columns().PlanFor(plugins);
  const bool compare = NeedsComparison(plugins);
  const std::optional<Columns::Ceiling> ceiling =
      compare || groups.size() < kFewGroups ? std::nullopt : groups.columns().CeilingFor(plugins);
  const BandScan scan = ScanBands(plugins, plan, ceiling, 0);
  if (counts_effort_)
    NoteEffort(cluster_.nodes().size(), scan.found == 0 ? 0 : CountFeasible(plugins, plan, scan.rows));
  if (scan.found == 0) {
    memory.has_shortlist = true;
    memory.shortlist.clear();
    memory.listed_at = cluster_.changes().end();
    return std::nullopt;
  }
  const auto pick = [&](std::size_t first, std::size_t end) {
    const auto node_of = [&](std::size_t row) { return groups.Members(first + row).front(); };
    const auto size_of = [&](std::size_t row) { return groups.Members(first + row).size(); };
    return first + Pick(plugins, std::span(scores_).subspan(first, end - first), compare, node_of, size_of);
  };
  const RandomStream undrawn = random_;
  std::size_t row = pick(scan.first_at_top, scan.end_at_top);
  // Rarely the best bound was too high, so that other bands may win too. Then it starts again and allows for that.
  if (ceiling && scores_[row] < scan.top) {
    random_ = undrawn;
    row = pick(0, ScanBands(plugins, plan, ceiling, ceiling->slack).rows);
  }
  return groups.Take(row, random_.Below(groups.Members(row).size()));
}

std::optional<NodeId> NodeIndex::FromTree(const ShapePlugins& plugins, ShapeMemory& memory, std::size_t enough) {
  const bool goes_by_room = !plugins.filters_by_neighbours() && !cluster_.has_nominees();
  cluster_.changes().CatchUp(memory.tree_at, cluster_.nodes().size(), [&](NodeId node) {
    const bool is_feasible =
        plugins.Fits(node) && (goes_by_room || plugins.Filter(node, kNo<PodId>) == Verdict::kFeasible);
    memory.tree->Set(sampling_.PositionOf(node),
                     is_feasible ? static_cast<std::int32_t>(plugins.OwnScore(node)) : kUnfit);
  });
  const auto choice = memory.tree->Search(sampling_.start(), enough, random_);
  memory.last_examined = choice ? choice->examined : cluster_.nodes().size();
  sampling_.Advance(memory.last_examined);
  NoteEffort(memory.last_examined, std::min(enough, memory.tree->feasible()));
  return choice ? std::optional{sampling_.order()[choice->position]} : std::nullopt;
}

std::optional<NodeId> NodeIndex::FromBitmaps(const BitmapIndex& bitmaps, PodId self, ShapeMemory& memory,
                                             std::size_t enough) {
  const auto [node, examined] = bitmap_search_.Best(bitmaps, self, enough, random_);
  memory.last_examined = examined;
  sampling_.Advance(examined);
  if (counts_effort_) NoteEffort(examined, examined < cluster_.nodes().size() ? enough : bitmap_search_.SampleSize());
  return node;
}

std::size_t NodeIndex::ScanStretch(const ShapePlugins& plugins, PodId self, const Columns::Plan& plan, std::size_t step,
                                   std::size_t count, std::vector<NodeId>& fitting) {
  const std::size_t first = (sampling_.start() + step) % sampling_.order().size();
  const std::span<const NodeId> nodes = std::span(sampling_.order()).subspan(first, count);
  const std::span<std::int32_t> scores = std::span(scores_).subspan(step, count);
  std::size_t found = ScanRows(plan.scan, first, count, scores.data()).fitting;
  if (found > 0 && !KernelSuffices(plugins, plan)) {
    found = Refine(plugins, plan, step, step + count, [&](std::size_t row) { return nodes[row - step]; });
  }
  if (found == 0) return 0;
  if (fitting.size() + found > kLongestShortlist) fitting.resize(kLongestShortlist + 1);  // Too many to list.
  for (std::size_t i = 0; i < count && fitting.size() <= kLongestShortlist; ++i) {
    if (scores[i] != kUnfit) fitting.push_back(nodes[i]);
  }
  if (!plugins.filters_by_neighbours() && !cluster_.has_nominees()) return found;
  plugins.StrikeByNeighbours(nodes, scores);
  cluster_.ForEachNodeWithNominees([&](NodeId node) {
    const std::size_t i = sampling_.PositionOf(node) - first;
    if (i < count && scores[i] != kUnfit && plugins.Filter(node, self) != Verdict::kFeasible) scores[i] = kUnfit;
  });
  return count - static_cast<std::size_t>(std::ranges::count(scores, kUnfit));
}

std::optional<NodeId> NodeIndex::FromWindow(const ShapePlugins& plugins, PodId self, ShapeMemory& memory,
                                            std::size_t enough) {
  const std::vector<NodeId>& order = sampling_.order();
  const std::size_t nodes = order.size();
  cluster_.changes().CatchUp(columns_at_, nodes, [&](NodeId node) { columns_.Set(sampling_.PositionOf(node), node); });
  const Columns::Plan& plan = columns_.PlanFor(plugins);
  const std::size_t start = sampling_.start();
  const auto position_of = [&](std::size_t step) { return start + step < nodes ? start + step : start + step - nodes; };
  const auto node_of = [&](std::size_t step) { return order[position_of(step)]; };

  memory.shortlist.clear();

  std::size_t examined = 0;
  std::size_t found = 0;
  while (examined < nodes && found < enough) {
    const std::size_t first = position_of(examined);
    const std::size_t guess = std::max({enough - found, examined / 4, std::size_t{64}});
    const std::size_t count = std::min({guess, nodes - examined, nodes - first});
    found += ScanStretch(plugins, self, plan, examined, count, memory.shortlist);
    examined += count;
  }
  if (examined == nodes && memory.shortlist.size() <= kLongestShortlist) {
    memory.has_shortlist = true;
    memory.listed_at = cluster_.changes().end();
  }
  // The last stretch may have gone past the node at which the search stops.
  while (found > enough || (found == enough && scores_[examined - 1] == kUnfit)) {
    found -= scores_[--examined] == kUnfit ? 0 : 1;
  }
  memory.last_examined = examined;
  sampling_.Advance(examined);
  NoteEffort(examined, found);
  if (found == 0) return std::nullopt;
  return node_of(Pick(plugins, std::span(scores_).first(examined), NeedsComparison(plugins), node_of, kOneNodeEach));
}

}  // namespace fakefleet
