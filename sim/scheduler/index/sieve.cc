#include "sim/scheduler/index/sieve.h"

namespace fakefleet {
namespace {

std::int32_t HighestOwnScore(const SchedulerProfile& profile) {
  const PerPlugin<std::int64_t>& weights = profile.weights;
  return static_cast<std::int32_t>(100 * (weights[Plugin::kNodeResourcesFit] + weights[Plugin::kBalancedAllocation] +
                                          weights[Plugin::kImageLocality]));
}

}  // namespace

Sieve::Sieve(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling, Layouts& layouts)
    : plugins_(plugins),
      cluster_(cluster),
      sampling_(sampling),
      rules_version_(plugins.rules_version()),
      own_scores_(cluster.nodes().size(), HighestOwnScore(*plugins.shape().profile)),
      preferences_(cluster.nodes().size()),
      with_nominees_(WordsFor(cluster.nodes().size())) {
  const auto add = [&](const DomainCount& count, const Topology& labelled) {
    const Topology& topology = count.topology();
    DomainPieces& domains = layouts.try_emplace(&topology, topology, sampling.order()).first->second;
    if (domains.survey() != topology.survey) domains = DomainPieces(topology, sampling.order());
    survey_ = topology.survey;
    layers_.push_back({&count, &labelled, &domains, ValueSets(cluster.nodes().size())});
  };
  plugins.ForEachBound([&](const DomainCount& count, CountBound) { add(count, count.topology()); });
  filtering_ = layers_.size();
  for (const SpreadRules::Constraint& each : plugins.spread().soft) add(*each.count, *each.labelled);
  for (const AffinityRules::Credit& each : plugins.affinity().credits) add(*each.count, each.count->topology());
}

bool Sieve::IsValid() const {
  return rules_version_ == plugins_.rules_version() &&
         (layers_.empty() || layers_.back().count->topology().survey == survey_);
}

void Sieve::Refresh() {
  cluster_.changes().CatchUp(seen_, cluster_.nodes().size(), [this](NodeId node) { Update(node); });
}

void Sieve::ListRefused(std::vector<const Word*>& refused) const {
  refused.clear();
  auto layer = layers_.begin();
  plugins_.ForEachBound([&](const DomainCount&, CountBound bound) {
    for (const ValueSets::Set& set : (layer++)->values.sets()) {
      if (set.value == kNoLabel ? bound.needs_label : set.value < bound.fewest || set.value > bound.most) {
        refused.push_back(set.words.data());
      }
    }
  });
}

void Sieve::Update(NodeId node) {
  const std::size_t position = sampling_.PositionOf(node);
  const Piece piece = Piece::At(position);
  own_scores_.Set(position, plugins_.FitsAlone(node) ? static_cast<std::int32_t>(plugins_.OwnScore(node)) : -1);
  const NodeFacts facts = plugins_.facts().Of(node);
  preferences_.Assign({&piece, 1}, (std::int64_t{facts.disliked_taints} << 32) + facts.preferred_weight);
  with_nominees_[piece.word] &= ~piece.bits;
  if (cluster_.has_nominees() && !cluster_.NomineesOf(node).empty()) with_nominees_[piece.word] |= piece.bits;
  for (Layer& layer : layers_) {
    const std::int64_t value = layer.labelled->domain_of[node] == kNo<DomainId> ? kNoLabel : layer.count->Around(node);
    if (layer.values.Holding(piece).value == value) continue;
    layer.values.Assign(layer.domains->Of(layer.count->topology().domain_of[node]), value);
  }
}

}  // namespace fakefleet
