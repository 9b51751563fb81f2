#pragma once

#include <string>

#include "reports/store/sqlite.h"

// Tells fakefleet's databases from other files. Each check throws StoreRefused.
namespace fakefleet {

// Call it before any statement. A statement would let SQLite roll back another program's journal, or copy its
// write-ahead log into its file.
void RequireOwnHeader(sqlite::Connection& database, const std::string& path);

// False if the file is empty. Call it in a transaction, so that no other process is part way through filling it.
bool HasOwnSchema(sqlite::Connection& database, const std::string& path);

// Looks for missing tables and, unless the file is so large that it would hold up every command, for damaged pages.
void RequireUndamaged(sqlite::Connection& database, const std::string& path);

}  // namespace fakefleet
