#include "scenarios/document/json_shortcut.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "scenarios/document/parsers.h"
#include "tests/scenarios/json_transcript.h"

namespace fakefleet {
namespace {

std::vector<std::string> Transcript(const std::string& text, decltype(ParseJsonValue)& parse) {
  std::istringstream stream(text);
  Digest digest = Digest::Unwanted();
  ByteSource source(stream, digest);
  return JsonTranscript(source, parse);
}

class RandomJson {
 public:
  explicit RandomJson(unsigned seed) : random_(seed) {}

  std::size_t Below(std::size_t limit) { return random_() % limit; }

  std::string Nested(int depth) {
    const bool is_map = Below(3) > 0;
    std::string text = is_map ? "{" : "[";
    for (std::size_t i = 0, members = Below(5); i < members; ++i) {
      if (i > 0) text += ",";
      text += Space();
      if (is_map) text.append(Below(5) == 0 ? "\"items\"" : Text()).append(Space()).append(":").append(Space());
      text.append(Value(depth - 1)).append(Space());
    }
    return text + Space() + (is_map ? "}" : "]");
  }

  void Damage(std::string& text) {
    const std::size_t at = Below(text.size());
    const std::size_t length = Below(2);
    text.replace(at, length, OneOf({"",   ",",    ":",  "\"",   "\\",   "{",       "}",
                                    "[",  "]",    "0",  "-",    ".",    "e999",    "x",
                                    "\n", "\x1f", "\f", "\xff", "\xc3", "\\ud800", std::string_view("\0", 1)}));
  }

 private:
  std::string OneOf(std::initializer_list<std::string_view> texts) {
    return std::string(texts.begin()[Below(texts.size())]);
  }
  std::string Space() { return OneOf({"", "", "", " ", "\n", "\r\n\t", "\n\n        ", "\n                     "}); }

  std::string Text() {
    std::string text = "\"";
    for (std::size_t parts = Below(4); parts > 0; --parts) {
      text += OneOf({"a", "name", "eight ch", "kubernetes.io/hostname", "!#[]{},: ~\x7f", "\\\"", "\\\\", "\\n",
                     "\\u0000", "\\ud83d\\ude00", "é", "\xf0\x9f\x98\x80"});
    }
    return text + "\"";
  }

  std::string Value(int depth) {
    const std::size_t kind = Below(depth > 0 ? 4 : 2);
    if (kind > 1) return Nested(depth);
    if (kind == 1) return Text();
    return OneOf({"true", "false", "null", "0", "-0", "7", "8080", "-12", "1.50", "2E+3", "999999999999999999",
                  "18446744073709551615", "18446744073709551616", "-9223372036854775809"});
  }

  std::mt19937 random_;
};

TEST(JsonShortcut, GivesTheDocumentAndTheErrorsOfThePlainWay) {
  constexpr std::size_t kChunkBytes = std::size_t{128} << 10U;
  constexpr unsigned kSeeds = 3000;
  unsigned refused = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    RandomJson random(seed);
    std::string text = random.Nested(4);
    if (seed % 2 == 1) random.Damage(text);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, text));
    // Some straddle the end of a chunk.
    if (seed % 5 == 0) text.insert(0, "\n" + std::string(kChunkBytes - 1 - random.Below(text.size()), ' '));
    const std::vector<std::string> plain = Transcript(text, ParseJsonValuePlainly);
    ASSERT_EQ(Transcript(text, ParseJsonValue), plain);
    refused += plain.back().starts_with("error") ? 1U : 0U;
  }
  EXPECT_GT(refused, kSeeds / 4);
  EXPECT_LE(refused, kSeeds / 2);
}

TEST(JsonShortcut, TakesAllMembersOrNone) {
  struct Case {
    const char* name;
    std::string_view text;   // After the opening brace.
    std::string_view taken;  // As JSON; empty if nothing is.
  };
  const std::vector<Case> cases = {
      {"every type", R"("a": [1, -2.5, true, null], "b\n": {"items": "é"} }, 9)",
       R"({"a":[1,-2.5,true,null],"b\n":{"items":"é"}})"},
      {"cut short", R"("a": 1, "b": [2)", ""},
      {"a comma too many", R"("a": 1,})", ""},
      {"a leading zero", R"("a": 01})", ""},
      {"a List", R"("kind": "List", "items": []})", ""},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    Document document;
    document.Open({}, 1, ValueType::kMap);
    const std::optional<TakenMembers> taken = TakeJsonMembers(c.text, 1, document);
    EXPECT_EQ(taken ? taken->bytes : 0, c.taken.empty() ? 0 : c.text.rfind('}'));
    EXPECT_EQ(WriteJson(document, document.Close()), c.taken.empty() ? "{}" : c.taken);
  }
}

}  // namespace
}  // namespace fakefleet
