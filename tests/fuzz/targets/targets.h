#pragma once

#include <array>
#include <string_view>

// Each target hands any bytes to a reader, and says whether the reader took them. It throws if a promise is broken.
namespace fakefleet::fuzz {

// These take a value on each line.
bool Quantities(std::string_view input);
bool Times(std::string_view input);  // Lengths, rates and timestamps.
bool Cells(std::string_view input);  // Dates, lengths and numbers as other programs write them.
bool SlurmValues(std::string_view input);

bool Yaml(std::string_view input);
bool Selectors(std::string_view input);  // A map with a `selector`, a `nodeAffinity` or both.
bool Tables(std::string_view input);

// These go through the whole loader, and start to simulate what it takes.
bool Traces(std::string_view input);
// Any input. A line "#set PATH=VALUE" is a setting, and what follows a line "#overlay" is an overlay.
bool Scenarios(std::string_view input);

struct Target {
  std::string_view name;  // Also of its folder in tests/fuzz/corpus/.
  bool (*read)(std::string_view input);
};

inline constexpr auto kTargets = std::to_array<Target>({{"quantity", Quantities},
                                                        {"time", Times},
                                                        {"cell", Cells},
                                                        {"slurm", SlurmValues},
                                                        {"yaml", Yaml},
                                                        {"selector", Selectors},
                                                        {"table", Tables},
                                                        {"trace", Traces},
                                                        {"scenario", Scenarios}});

}  // namespace fakefleet::fuzz
