#include "sim/scheduler/index/node_bits.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace fakefleet {

DomainPieces::DomainPieces(const Topology& topology, std::span<const NodeId> order)
    : survey_(topology.survey),
      is_one_node_each_(topology.is_by_node && topology.covers_all),
      domain_starts_(topology.domains + 2),
      seen_(topology.domains + 1) {
  std::vector<std::size_t> after_last_share(topology.domains + 1);
  for (std::size_t position = 0; position < order.size(); ++position) {
    if (position % kWordBits == 0) word_starts_.push_back(static_cast<std::uint32_t>(by_word_.size()));
    const std::size_t domain = std::min(Index(topology.domain_of[order[position]]), topology.domains);
    if (after_last_share[domain] <= word_starts_.back()) {
      by_word_.push_back({domain, 0});
      after_last_share[domain] = by_word_.size();
      ++domain_starts_[domain + 1];
    }
    by_word_[after_last_share[domain] - 1].bits |= Piece::At(position).bits;
  }
  word_starts_.push_back(static_cast<std::uint32_t>(by_word_.size()));

  std::partial_sum(domain_starts_.begin(), domain_starts_.end(), domain_starts_.begin());
  std::vector<std::uint32_t> next = domain_starts_;
  by_domain_.resize(by_word_.size());
  for (std::size_t word = 0; word + 1 < word_starts_.size(); ++word) {
    for (std::size_t i = word_starts_[word]; i < word_starts_[word + 1]; ++i) {
      by_domain_[next[by_word_[i].domain]++] = {word, by_word_[i].bits};
    }
  }
}

std::span<const Piece> DomainPieces::Of(DomainId domain) const {
  const std::size_t at = std::min(Index(domain), seen_.size() - 1);
  return std::span(by_domain_).subspan(domain_starts_[at], domain_starts_[at + 1] - domain_starts_[at]);
}

std::size_t DomainPieces::CountAmong(std::span<const Piece> nodes) {
  std::size_t count = 0;
  if (is_one_node_each_) {
    for (const Piece& piece : nodes) count += static_cast<std::size_t>(std::popcount(piece.bits));
    return count;
  }
  std::ranges::fill(seen_, 0);
  for (const auto [word, bits] : nodes) {
    for (const Share& share : std::span(&by_word_[word_starts_[word]], word_starts_[word + 1] - word_starts_[word])) {
      // Without branches, which would be guesses.
      const std::uint32_t is_new = static_cast<std::uint32_t>((share.bits & bits) != 0) & ~seen_[share.domain];
      seen_[share.domain] |= is_new;
      count += is_new;
    }
    if (count + 1 == seen_.size() && Of(kNo<DomainId>).empty()) break;
  }
  return count;
}

ValueSets::ValueSets(std::size_t positions)
    : sets_{{.words_in_use = WordsFor(positions), .words = std::vector<Word>(WordsFor(positions), ~Word{0})}} {
  if (positions % kWordBits != 0) sets_.front().words.back() = Piece::At(positions).bits - 1;
}

std::size_t ValueSets::Find(Piece nodes) const {
  const Word first = nodes.bits & -nodes.bits;
  std::size_t at = 0;
  while ((sets_[at].words[nodes.word] & first) == 0) ++at;
  return at;
}

void ValueSets::Assign(std::span<const Piece> nodes, std::int64_t value) {
  const std::size_t from = Find(nodes.front());
  if (sets_[from].value == value) return;
  const auto to = static_cast<std::size_t>(std::ranges::find(sets(), value, &Set::value) - sets().begin());
  if (to == sets_.size()) sets_.push_back({.words = std::vector<Word>(sets_.front().words.size())});
  if (to == used_) sets_[used_++].value = value;
  Set& before = sets_[from];
  Set& after = sets_[to];
  std::size_t emptied = 0;
  std::size_t begun = 0;
  for (const auto [word, bits] : nodes) {
    emptied += before.words[word] == bits ? 1 : 0;
    begun += after.words[word] == 0 ? 1 : 0;
    before.words[word] ^= bits;
    after.words[word] |= bits;
  }
  after.words_in_use += begun;
  before.words_in_use -= emptied;
  if (before.words_in_use == 0) std::swap(before, sets_[--used_]);
}

ScoreBits::ScoreBits(std::size_t positions, std::int32_t highest_score)
    : digits_(std::bit_width(static_cast<std::uint32_t>(highest_score))),
      words_(WordsFor(positions)),
      planes_(words_.size() * digits_) {}

void ScoreBits::Set(std::size_t position, std::int32_t score) {
  const auto [word, bit] = Piece::At(position);
  auto& [fit, top] = words_[word];
  fit &= ~bit;
  top.bits &= ~bit;
  if (score >= 0) {
    fit |= bit;
    auto rest = static_cast<Word>(score);
    for (Word& plane : std::span(planes_).subspan(word * digits_, digits_)) {
      plane = (plane & ~bit) | (bit & -(rest & 1));
      rest >>= 1;
    }
    if (score > top.score) top = {score, 0};
    if (score == top.score) top.bits |= bit;
  }
  if (top.bits == 0) top = Narrow({word, fit});
}

// From the highest digit down, keeps the nodes that have a one there, if any has.
ScoreBits::Top ScoreBits::Narrow(Piece nodes) const {
  Top top{.bits = nodes.bits};
  for (std::size_t digit = digits_; digit-- > 0;) {
    const Word ones = top.bits & planes_[nodes.word * digits_ + digit];
    top = {2 * top.score + (ones != 0 ? 1 : 0), ones != 0 ? ones : top.bits};
  }
  return top;
}

}  // namespace fakefleet
