#pragma once

#include <string>
#include <vector>

#include "scenarios/document/diagnostics.h"

namespace fakefleet {

// The file itself, or a folder's .yaml, .yml and .json files at any depth, sorted and without hidden ones. A path that
// leads to nothing is reported at `named_at`.
std::vector<std::string> ListFiles(const std::string& path, const Location& named_at, Diagnostics& diagnostics);

// The same for every path that leads to one file.
std::string FileIdentity(const std::string& path);

// `path` taken from the folder of `file`.
std::string PathBeside(const std::string& file, const std::string& path);

// The last part of the path, without its extension.
std::string FileStem(const std::string& path);

// The text of a file that is small and can be read again, as a pipe cannot. Otherwise empty.
std::string PeekAtSmallFile(const std::string& path);

}  // namespace fakefleet
