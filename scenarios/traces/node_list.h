#pragma once

#include "scenarios/kube/objects.h"
#include "scenarios/tables/table.h"

// The node lists of Alibaba's 2023 trace: sn,cpu_milli,memory_mib,gpu,model.
namespace fakefleet {

bool IsNodeList(const TableReader& table);

// Adds a Node for each row.
void ReadNodeList(TableReader& table, KubeObjects& objects, Diagnostics& diagnostics);

}  // namespace fakefleet
