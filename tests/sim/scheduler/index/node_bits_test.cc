#include "sim/scheduler/index/node_bits.h"

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <set>

#include "models/core/random.h"

namespace fakefleet {
namespace {

constexpr std::array<std::size_t, 5> kSizes{1, 63, 64, 65, 200};

bool Has(Piece piece, std::size_t position) {
  return piece.word == Piece::At(position).word && (piece.bits & Piece::At(position).bits) != 0;
}

// Five domains and some unlabelled nodes, mixed, in a list that runs backwards.
struct Mixed {
  Mixed(std::size_t size, RandomStream& random) {
    for (std::size_t node = 0; node < size; ++node) {
      const std::size_t domain = random.Below(topology.domains + 1);
      topology.domain_of.Add(domain == topology.domains ? kNo<DomainId> : IdAt<DomainId>(domain));
      order.push_back(IdAt<NodeId>(size - 1 - node));
    }
  }
  [[nodiscard]] DomainId At(std::size_t position) const { return topology.domain_of[order[position]]; }

  Topology topology{.domains = 5};
  std::vector<NodeId> order;
};

TEST(DomainPieces, CountsTheDomainsThatASetOfThemWould) {
  RandomStream random(1, "domain pieces");
  for (const std::size_t size : kSizes) {
    const Mixed mixed(size, random);
    DomainPieces domains(mixed.topology, mixed.order);
    for (int round = 0; round < 100; ++round) {
      std::set<std::size_t> positions;
      for (int i = 0; i < round % 20; ++i) positions.insert(random.Below(size));
      std::vector<Piece> nodes;
      std::set<DomainId> expected;
      for (const std::size_t position : positions) {
        nodes.push_back(Piece::At(position));
        expected.insert(mixed.At(position));
      }
      ASSERT_EQ(domains.CountAmong(nodes), expected.size()) << size;
    }
  }
}

TEST(ValueSets, WholeDomainsTakeTheirValuesAndNoSetIsEmpty) {
  RandomStream random(1, "value sets");
  for (const std::size_t size : kSizes) {
    const Mixed mixed(size, random);
    const DomainPieces domains(mixed.topology, mixed.order);
    ValueSets sets(size);
    std::map<DomainId, std::int64_t> values;
    for (int round = 0; round < 100; ++round) {
      const DomainId domain = mixed.At(random.Below(size));
      values[domain] = static_cast<std::int64_t>(random.Below(5)) - 1;
      sets.Assign(domains.Of(domain), values[domain]);
      std::set<std::int64_t> distinct;
      for (std::size_t position = 0; position < size; ++position) {
        ASSERT_EQ(sets.Holding(Piece::At(position)).value, values[mixed.At(position)]) << size;
        distinct.insert(values[mixed.At(position)]);
      }
      ASSERT_EQ(sets.sets().size(), distinct.size()) << size;
    }
  }
}

TEST(ScoreBits, FindsTheTopOfAnyNodesOfAWord) {
  RandomStream random(1, "score bits");
  for (const std::int32_t highest : {0, 3, 200, 1 << 20}) {
    ScoreBits bits(2 * kWordBits, highest);
    std::vector<std::int32_t> scores(2 * kWordBits, -1);
    for (int round = 0; round < 1000; ++round) {
      const std::size_t changed = random.Below(scores.size());
      scores[changed] = round % 3 == 0 ? -1 : static_cast<std::int32_t>(random.Below(1U + highest));
      bits.Set(changed, scores[changed]);
      const std::size_t word = random.Below(2);
      const Piece nodes{word, random.Next() & bits.Fit(word)};
      ScoreBits::Top expected{.score = -1};
      for (std::size_t position = word * kWordBits; position < (word + 1) * kWordBits; ++position) {
        ASSERT_EQ(Has({word, bits.Fit(word)}, position), scores[position] >= 0);
        ASSERT_LE(scores[position], bits.Ceiling(word));
        if (!Has(nodes, position)) continue;
        if (scores[position] > expected.score) expected = {scores[position], 0};
        if (scores[position] == expected.score) expected.bits |= Piece::At(position).bits;
      }
      if (nodes.bits == 0) continue;
      ASSERT_EQ(bits.TopOf(nodes).score, expected.score);
      ASSERT_EQ(bits.TopOf(nodes).bits, expected.bits);
    }
  }
}

}  // namespace
}  // namespace fakefleet
