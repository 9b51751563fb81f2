// What libFuzzer calls. One program serves all targets, and --target=NAME picks one.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/fuzz/targets/targets.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace fakefleet::fuzz {
namespace {

const Target* chosen = nullptr;

// The edges of types and of the stated limits.
constexpr auto kExtremes = std::to_array<std::string_view>({
    "0",
    "1",
    "-1",
    "2",
    "7",
    "16",
    "64",
    "65",
    "100",
    "1000",
    "65536",
    "1000000",
    "2147483647",
    "2147483648",
    "4294967295",
    "9007199254740992",
    "9223372036854775807",
    "0.001",
    "1e-9",
    "1e-300",
    "1e12",
    "1e300",
    ".inf",
    ".nan",
    "1us",
    "365000d",
    "31536000000",
    "8Pi",
    "1m",
    "null",
    "true",
    "[]",
    "{}",
    "\"\"",
    "[null]",
});

bool IsInWord(unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '/' || c == '-' || c == '_'; }

std::vector<std::string_view> Words(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* const start = std::find_if(end, text.end(), IsInWord);
    end = std::find_if_not(start, text.end(), IsInWord);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

// Changed bytes mostly end as syntax errors. This keeps the syntax, and so reaches what is done with the values.
std::string ReplaceWord(std::string_view text, std::minstd_rand& random) {
  const std::vector<std::string_view> words = Words(text);
  if (words.empty()) return std::string(text);
  const auto any = [&random](std::span<const std::string_view> among) { return among[random() % among.size()]; };
  std::string_view old = any(words);
  for (int tries = random() % 2 == 0 ? 0 : 30; tries > 0 && std::isdigit(old.front()) == 0; --tries) old = any(words);
  const bool is_number = std::isdigit(old.front()) != 0;
  const std::string_view fresh = is_number || random() % 2 == 0 ? any(kExtremes) : any(words);
  return std::string(text).replace(old.data() - text.data(), old.size(), fresh);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::vector<std::string_view> words(*argv, *argv + *argc);
  for (const Target& target : kTargets) {
    if (std::ranges::count(words, fmt::format("--target={}", target.name)) > 0) chosen = &target;
  }
  if (chosen != nullptr) return 0;
  fmt::print(stderr, "Give --target=NAME, where NAME is a folder of tests/fuzz/corpus.\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->read({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  char* const text = reinterpret_cast<char*>(data);
  return ReplaceWord({text, size}, random).copy(text, max_size);
}

}  // namespace fakefleet::fuzz
