#include "sim/scheduler/index/bitmap_index.h"

#include <algorithm>
#include <utility>

namespace fakefleet {
namespace {

// All bitmap indexes together cover at most so many nodes, at a few bytes each.
constexpr std::size_t kMostIndexedNodes = std::size_t{1} << 23;
// Rough costs for one node, in nanoseconds.
constexpr std::int64_t kUpdateCost = 50, kComparingCost = 20, kFilteringCost = 5;

std::int32_t HighestOwnScore(const ShapePlugins& plugins) {
  const PerPlugin<std::int64_t>& weights = plugins.shape().profile->weights;
  return static_cast<std::int32_t>(100 * (weights[Plugin::kNodeResourcesFit] + weights[Plugin::kBalancedAllocation])) +
         plugins.facts().highest_score();
}

}  // namespace

BitmapIndex::BitmapIndex(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling,
                         Layouts& layouts)
    : plugins_(plugins),
      cluster_(cluster),
      sampling_(sampling),
      version_(plugins.version()),
      own_scores_(cluster.nodes().size(), HighestOwnScore(plugins)),
      preferences_(cluster.nodes().size()),
      with_nominees_(WordsFor(cluster.nodes().size())) {
  const auto add = [&](const DomainCount& count, const Topology& labelled) {
    const Topology& topology = count.topology();
    DomainPieces& domains = layouts.try_emplace(&topology, topology, sampling.order()).first->second;
    if (domains.survey() != topology.survey) domains = DomainPieces(topology, sampling.order());
    survey_ = topology.survey;
    layers_.push_back({&count, &labelled, &domains, ValueSets(cluster.nodes().size())});
  };
  for (const CountBound& bound : plugins.Bounds()) add(*bound.count, bound.count->topology());
  filtering_ = layers_.size();
  for (const ScoredCount& each : plugins.ScoredCounts()) add(*each.count, *each.labelled);
}

bool BitmapIndex::IsValid() const {
  return version_ == plugins_.version() && (layers_.empty() || layers_.back().count->topology().survey == survey_);
}

void BitmapIndex::Refresh() {
  cluster_.changes().CatchUp(seen_, cluster_.nodes().size(), [this](NodeId node) { Update(node); });
}

void BitmapIndex::ListRefused(std::vector<const Word*>& refused) const {
  refused.clear();
  auto layer = layers_.begin();
  for (const CountBound& bound : plugins_.Bounds()) {
    for (const ValueSets::Set& set : (layer++)->values.sets()) {
      if (set.value == kNoLabel ? bound.needs_label : set.value < bound.fewest || set.value > bound.most) {
        refused.push_back(set.words.data());
      }
    }
  }
}

void BitmapIndex::Update(NodeId node) {
  const std::size_t position = sampling_.PositionOf(node);
  const Piece piece = Piece::At(position);
  own_scores_.Set(position, plugins_.FitsAlone(node) ? static_cast<std::int32_t>(plugins_.OwnScore(node)) : -1);
  preferences_.Assign({&piece, 1}, plugins_.facts().Of(node).preference);
  with_nominees_[piece.word] &= ~piece.bits;
  if (cluster_.has_nominees() && !cluster_.NomineesOf(node).empty()) with_nominees_[piece.word] |= piece.bits;
  for (Layer& layer : layers_) {
    const std::int64_t value = layer.labelled->domain_of[node] == kNo<DomainId> ? kNoLabel : layer.count->Around(node);
    if (layer.values.Holding(piece).value == value) continue;
    layer.values.Assign(layer.domains->Of(layer.count->topology().domain_of[node]), value);
  }
}

const BitmapIndex* BitmapIndexes::For(const ShapePlugins& plugins, std::size_t rows) {
  if (!plugins.goes_by_counts()) return nullptr;
  Account& account = accounts_.Reach(plugins.id());
  const std::size_t nodes = cluster_.nodes().size();
  const std::int64_t build_cost = static_cast<std::int64_t>(nodes) * kUpdateCost;
  const ChangeLog::Position now = cluster_.changes().end();
  const auto updates = static_cast<std::int64_t>(now - std::exchange(account.asked_at, now));
  const std::int64_t row_cost = plugins.scores_by_neighbours() ? kComparingCost : kFilteringCost;
  account.savings += static_cast<std::int64_t>(rows) * row_cost - updates * kUpdateCost;
  account.savings = std::clamp<std::int64_t>(account.savings, 0, build_cost);
  if (account.bitmaps && (account.savings == 0 || !account.bitmaps->IsValid())) Drop(plugins.id());
  if (!account.bitmaps) {
    if (account.savings < build_cost) return nullptr;
    if (indexed_.size() * nodes > kMostIndexedNodes) {
      Drop(std::ranges::min(indexed_, {}, [&](ShapeId shape) { return accounts_[shape].asked_at; }));
    }
    account.bitmaps = std::make_unique<BitmapIndex>(plugins, cluster_, sampling_, layouts_);
    indexed_.push_back(plugins.id());
  }
  account.bitmaps->Refresh();
  return account.bitmaps.get();
}

void BitmapIndexes::Drop(ShapeId shape) {
  accounts_[shape].bitmaps.reset();
  accounts_[shape].savings = 0;
  std::erase(indexed_, shape);
}

}  // namespace fakefleet
