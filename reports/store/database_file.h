#pragma once

#include <optional>
#include <string>

#include "reports/store/sqlite.h"

// Guards on the file that holds, or will hold, the runs.
namespace fakefleet {

// Throws StoreRefused unless `path` is absent, empty or a fakefleet database that this release understands.
void RequireOwnFormat(const std::string& path);

// A connection in a transaction that reads, or nothing if the file is empty. Throws as RequireOwnFormat does, and also
// if the file is absent.
std::optional<sqlite::Connection> BeginReading(const std::string& path);

// Throws StoreRefused if the file's folder is missing, and StoreError if the folder or the file is read-only.
void RequireWritable(const std::string& path);

// A connection that holds the write lock, in a transaction, with the schema in place. Creates the file if need be.
sqlite::Connection BeginWriting(const std::string& path);

}  // namespace fakefleet
