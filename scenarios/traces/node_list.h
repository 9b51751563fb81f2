#pragma once

#include <array>
#include <string_view>

#include "scenarios/tables/table.h"

// The node lists of Alibaba's 2023 trace.
namespace fakefleet {

class KubeObjects;

inline constexpr std::array<std::string_view, 5> kNodeListColumns = {"sn", "cpu_milli", "memory_mib", "gpu", "model"};

bool IsNodeList(const TableReader& table);

// Adds a Node for each row.
void ReadNodeList(TableReader& table, KubeObjects& objects, Diagnostics& diagnostics);

}  // namespace fakefleet
