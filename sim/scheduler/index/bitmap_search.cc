#include "sim/scheduler/index/bitmap_search.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace fakefleet {
namespace {

std::size_t SizeOf(Word bits) { return static_cast<std::size_t>(std::popcount(bits)); }

Word WithoutFirst(std::size_t count, Word bits) {
  for (; count > 0; --count) bits &= bits - 1;
  return bits;
}

}  // namespace

BitmapSearch::Choice BitmapSearch::Best(const BitmapIndex& bitmaps, PodId self, std::size_t enough,
                                        RandomStream& random) {
  const std::size_t examined = TakeSample(bitmaps, self, enough);
  if (sample_.empty()) return {std::nullopt, examined};
  if (pieces_.size() < sample_.size()) pieces_.resize(sample_.size());
  std::ranges::copy(sample_, pieces_.begin());
  parts_.assign(1, {0, sample_.size()});
  SplitParts(bitmaps.preferences());
  for (const BitmapIndex::Layer& layer : bitmaps.scoring()) SplitParts(layer.values);
  if (parts_.size() > 1) ScoreParts(bitmaps);
  FindWinners(bitmaps.own_scores());
  return {DrawWinner(random), examined};
}

std::size_t BitmapSearch::SampleSize() const {
  std::size_t nodes = 0;
  for (const Piece& piece : sample_) nodes += SizeOf(piece.bits);
  return nodes;
}

NodeId BitmapSearch::FirstOf(Piece nodes) const {
  return sampling_.order()[nodes.word * kWordBits + static_cast<std::size_t>(std::countr_zero(nodes.bits))];
}

inline Word BitmapSearch::Feasible(const BitmapIndex& bitmaps, PodId self, Piece nodes) const {
  Word bits = nodes.bits & bitmaps.Allowed(nodes.word, refused_);
  for (Word doubtful = bits & bitmaps.WithNominees(nodes.word); doubtful != 0; doubtful &= doubtful - 1) {
    if (bitmaps.plugins().Filter(FirstOf({nodes.word, doubtful}), self) != Verdict::kFeasible)
      bits ^= doubtful & -doubtful;
  }
  return bits;
}

std::size_t BitmapSearch::TakeSample(const BitmapIndex& bitmaps, PodId self, std::size_t enough) {
  bitmaps.ListRefused(refused_);
  const std::size_t nodes = sampling_.order().size();
  const std::size_t words = WordsFor(nodes);
  const Piece start = Piece::At(sampling_.start());
  const Word before_start = start.bits - 1;
  const bool takes_all = enough == nodes;
  sample_.clear();
  for (std::size_t step = 0, word = start.word; step <= words; ++step, word = word + 1 == words ? 0 : word + 1) {
    const Word wanted = step == words ? before_start : ~(step == 0 ? before_start : 0);
    const Word bits = Feasible(bitmaps, self, {word, wanted});
    if (bits == 0) continue;
    Piece& taken = sample_.emplace_back();
    taken.word = word;
    taken.bits = bits;
    if (takes_all) continue;
    if (const std::size_t found = SizeOf(bits); found < enough) {
      enough -= found;
      continue;
    }
    const Word from_last = WithoutFirst(enough - 1, bits);
    taken.bits ^= WithoutFirst(1, from_last);
    return sampling_.StepsTo(FirstOf({word, from_last})) + 1;
  }
  return nodes;
}

void BitmapSearch::SplitParts(const ValueSets& values) {
  if (values.sets().size() == 1) return;
  split_parts_.clear();
  std::size_t end = 0;
  for (const Part& part : parts_) {
    // Each round takes out the nodes that have the value of the first that is left.
    for (std::span<Piece> rest(&pieces_[part.first], part.size); !rest.empty();) {
      if (split_pieces_.size() < end + rest.size()) split_pieces_.resize(2 * (end + rest.size()));
      const Word* const alike = values.Holding(rest.front()).words.data();
      const std::span<Piece> out(&split_pieces_[end], rest.size());
      std::size_t taken = 0;
      std::size_t left = 0;
      for (const auto [word, bits] : rest) {
        const Word same = bits & alike[word];
        out[taken] = {word, same};
        rest[left] = {word, bits ^ same};
        taken += same != 0 ? 1 : 0;
        left += same != bits ? 1 : 0;
      }
      split_parts_.push_back({end, taken});
      end += taken;
      rest = rest.first(left);
    }
  }
  pieces_.swap(split_pieces_);
  parts_.swap(split_parts_);
}

void BitmapSearch::CountDomains(const BitmapIndex& bitmaps) {
  const std::vector<ScoredCount>& scored = bitmaps.plugins().ScoredCounts();
  std::span<const Piece> counted = sample_;
  for (std::size_t i = 0; i < scored.size(); ++i) {
    const BitmapIndex::Layer& layer = bitmaps.scoring()[i];
    if (!scored[i].needs_label || layer.labelled->covers_all) continue;
    const auto unlabelled = std::ranges::find(layer.values.sets(), BitmapIndex::kNoLabel, &ValueSets::Set::value);
    if (counted.data() == sample_.data()) counted = counted_ = sample_;
    for (Piece& piece : counted_) piece.bits &= ~unlabelled->words[piece.word];
  }
  domains_.clear();
  for (std::size_t i = 0; i < scored.size(); ++i) {
    domains_.push_back(scored[i].weighs_domains ? bitmaps.scoring()[i].domains->CountAmong(counted) : 0);
  }
}

void BitmapSearch::ScoreParts(const BitmapIndex& bitmaps) {
  CountDomains(bitmaps);
  examples_.clear();
  for (const Part& part : parts_) examples_.push_back(FirstOf(pieces_[part.first]));
  const auto add = [&](std::string_view /*plugin*/, std::int64_t weight, std::span<const std::int32_t> percent) {
    for (std::size_t i = 0; i < percent.size(); ++i) parts_[i].score += static_cast<std::int32_t>(weight) * percent[i];
  };
  bitmaps.plugins().Score(ShapePlugins::Scores::kTelling, examples_, add, domains_);
  // With the likely winners first, most words of the others fall to a glance at their ceiling.
  std::ranges::sort(parts_, std::greater{}, &Part::score);
}

void BitmapSearch::FindWinners(const ScoreBits& own_scores) {
  std::int32_t best = -1;
  for (const Part& part : parts_) {
    for (const Piece& piece : std::span(&pieces_[part.first], part.size)) {
      if (part.score + own_scores.Ceiling(piece.word) < best) continue;
      const auto [own, bits] = own_scores.TopOf(piece);
      if (part.score + own < best) continue;
      if (part.score + own > best) winners_.clear();
      best = part.score + own;
      Piece& winner = winners_.emplace_back();
      winner.word = piece.word;
      winner.bits = bits;
    }
  }
}

// Counts the winners in the order of the search, as a scan does.
NodeId BitmapSearch::DrawWinner(RandomStream& random) {
  winning_.assign(WordsFor(sampling_.order().size()), 0);
  std::size_t ties = 0;
  for (const auto [word, bits] : winners_) {
    winning_[word] |= bits;
    ties += SizeOf(bits);
  }
  std::size_t skip = random.Below(ties);
  for (auto piece = sample_.begin();; ++piece) {
    const Word bits = piece->bits & winning_[piece->word];
    if (bits == 0) continue;
    const std::size_t here = SizeOf(bits);
    if (skip < here) return FirstOf({piece->word, WithoutFirst(skip, bits)});
    skip -= here;
  }
}

}  // namespace fakefleet
