#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/scheduler/plugins/domain_counts.h"

// Sets of nodes as bits, by position in the scheduler's list, so that one instruction deals with 64 nodes.
namespace fakefleet {

using Word = std::uint64_t;
inline constexpr std::size_t kWordBits = 64;

constexpr std::size_t WordsFor(std::size_t positions) { return (positions + kWordBits - 1) / kWordBits; }

// Some of the nodes of one word.
struct Piece {
  std::size_t word = 0;
  Word bits = 0;

  static Piece At(std::size_t position) { return {position / kWordBits, Word{1} << position % kWordBits}; }
};

// Where the domains of a topology lie. Nodes without the label make one more domain.
class DomainPieces {
 public:
  DomainPieces(const Topology& topology, std::span<const NodeId> order);

  [[nodiscard]] std::uint32_t survey() const { return survey_; }
  [[nodiscard]] std::span<const Piece> Of(DomainId domain) const;
  // How many domains have a node among these, which must be distinct.
  std::size_t CountAmong(std::span<const Piece> nodes);

 private:
  struct Share {
    std::size_t domain;
    Word bits;
  };

  std::uint32_t survey_;
  bool is_one_node_each_;
  std::vector<Piece> by_domain_;
  std::vector<Share> by_word_;
  std::vector<std::uint32_t> domain_starts_, word_starts_;
  std::vector<std::uint32_t> seen_;  // Scratch space.
};

// The nodes, sorted into a set for each value of something that takes few values. All start with 0.
class ValueSets {
 public:
  struct Set {
    std::int64_t value = 0;
    std::size_t words_in_use = 0;
    std::vector<Word> words;
  };

  explicit ValueSets(std::size_t positions);

  // None is empty.
  [[nodiscard]] std::span<const Set> sets() const { return {sets_.data(), used_}; }
  // The set of the first of these nodes.
  [[nodiscard]] const Set& Holding(Piece nodes) const { return sets_[Find(nodes)]; }
  // Requires nodes that have the same value now.
  void Assign(std::span<const Piece> nodes, std::int64_t value);

 private:
  [[nodiscard]] std::size_t Find(Piece nodes) const;

  std::vector<Set> sets_;  // The empty ones come last, and keep their memory for the next value.
  std::size_t used_ = 1;
};

// A score for each node that is fit, with a word for each binary digit of 64 scores.
class ScoreBits {
 public:
  struct Top {
    std::int32_t score = 0;
    Word bits = 0;  // The nodes that have it.
  };

  ScoreBits(std::size_t positions, std::int32_t highest_score);

  // A negative score marks a node that is unfit, as all are at first.
  void Set(std::size_t position, std::int32_t score);

  [[nodiscard]] Word Fit(std::size_t word) const { return words_[word].fit; }
  // No node of the word scores more.
  [[nodiscard]] std::int32_t Ceiling(std::size_t word) const { return words_[word].top.score; }
  // Requires some nodes, all fit.
  [[nodiscard]] Top TopOf(Piece nodes) const {
    const Top& top = words_[nodes.word].top;
    return (top.bits & nodes.bits) != 0 ? Top{top.score, top.bits & nodes.bits} : Narrow(nodes);
  }

 private:
  struct Summary {
    Word fit = 0;
    Top top;
  };

  [[nodiscard]] Top Narrow(Piece nodes) const;

  std::size_t digits_;
  std::vector<Summary> words_;
  std::vector<Word> planes_;  // `digits_` for each word, from the lowest.
};

}  // namespace fakefleet
