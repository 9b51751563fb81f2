#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "sim/scheduler/framework.h"
#include "sim/scheduler/index/node_bits.h"
#include "sim/scheduler/sampling.h"

namespace fakefleet {

// All that one shape's filters and scores read, as sets of nodes: the nodes' own scores, and for each count of pods a
// set for each value. A booking moves a whole domain from one set to another, a word at a time.
class BitmapIndex {
 public:
  // By topology, for all the bitmap indexes of one framework.
  using Layouts = std::map<const Topology*, DomainPieces>;

  // A count, or kNoLabel, for each node.
  struct Layer {
    const DomainCount* count;
    const Topology* labelled;
    DomainPieces* domains;
    ValueSets values;
  };
  static constexpr std::int64_t kNoLabel = -1;

  // All must outlive it.
  BitmapIndex(const ShapePlugins& plugins, const Cluster& cluster, const Sampling& sampling, Layouts& layouts);

  // False once nodes have been relabelled or the shape's rules have changed. It must then be made anew.
  [[nodiscard]] bool IsValid() const;
  // Catches up with the cluster.
  void Refresh();

  [[nodiscard]] const ShapePlugins& plugins() const { return plugins_; }
  [[nodiscard]] const ScoreBits& own_scores() const { return own_scores_; }
  [[nodiscard]] const ValueSets& preferences() const { return preferences_; }
  [[nodiscard]] Word WithNominees(std::size_t word) const { return with_nominees_[word]; }
  // Lists the words of each set that the filters refuse now.
  void ListRefused(std::vector<const Word*>& refused) const;
  // The nodes of a word that pass all filters, leaving nominees aside.
  [[nodiscard]] Word Allowed(std::size_t word, std::span<const Word* const> refused) const {
    Word bits = own_scores_.Fit(word);
    for (const Word* set : refused) bits &= ~set[word];
    return bits;
  }
  // Parallel to ShapePlugins::ScoredCounts.
  [[nodiscard]] std::span<const Layer> scoring() const { return std::span(layers_).subspan(filtering_); }

 private:
  void Update(NodeId node);

  const ShapePlugins& plugins_;
  const Cluster& cluster_;
  const Sampling& sampling_;
  ChangeLog::Position seen_ = ChangeLog::kUnread;
  std::size_t version_;
  std::uint32_t survey_ = 0;
  ScoreBits own_scores_;
  ValueSets preferences_;  // By NodeFacts::preference.
  std::vector<Word> with_nominees_;
  std::vector<Layer> layers_;
  std::size_t filtering_ = 0;  // So many come first, in the order of ShapePlugins::Bounds.
};

// The bitmap indexes of one framework. A shape gets one once that would have saved the cost of building it, and loses
// it when the savings are used up.
class BitmapIndexes {
 public:
  // Both must outlive it.
  BitmapIndexes(const Cluster& cluster, const Sampling& sampling) : cluster_(cluster), sampling_(sampling) {}

  // The shape's bitmap index, up to date, or null if a scan is cheaper or a plugin reads more than counts. `rows` is
  // how many nodes the last answer for this shape took, or would have taken, to scan.
  const BitmapIndex* For(const ShapePlugins& plugins, std::size_t rows);

 private:
  struct Account {
    std::unique_ptr<BitmapIndex> bitmaps;
    ChangeLog::Position asked_at = 0;
    std::int64_t savings = 0;
  };

  void Drop(ShapeId shape);

  const Cluster& cluster_;
  const Sampling& sampling_;
  BitmapIndex::Layouts layouts_;
  IdVector<ShapeId, Account> accounts_;
  std::vector<ShapeId> indexed_;
};

}  // namespace fakefleet
