#pragma once

#include <string_view>
#include <vector>

#include "reports/store/reader.h"
#include "reports/store/sqlite.h"

namespace fakefleet {

// StoreReader::Runs, for one who already has the file open.
std::vector<StoredRun> ReadRuns(sqlite::Connection& database, std::string_view path);

}  // namespace fakefleet
