#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "reports/store/sqlite.h"

namespace fakefleet {

inline constexpr std::int32_t kApplicationId = 0x46464c54;  // "FFLT"
inline constexpr std::int32_t kFormatVersion = 1;
inline constexpr std::int32_t kPageBytes = 8192;

// A row's id is its run's id, shifted by this much, plus its key within the run. So a run is one range of each table,
// which a query finds without an index, and which can move to another file by an addition.
inline constexpr int kKeyBits = 32;

// Every table whose rows are keyed in that way.
inline constexpr auto kRunTables =
    std::to_array<std::string_view>({"_sweeps", "_sweep_points", "_metrics", "_warnings", "_pending", "_expectations",
                                     "_node_series", "_job_series", "_job_names", "_pod_series", "_device_sets",
                                     "_devices", "_messages", "_pod_blocks", "_jobs", "_events", "_samples"});

// Makes the tables and views in an empty database, and marks it as fakefleet's.
void CreateSchema(sqlite::Connection& database);

}  // namespace fakefleet
