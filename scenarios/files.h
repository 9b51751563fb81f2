#pragma once

#include <string>
#include <vector>

#include "scenarios/document/diagnostics.h"
#include "scenarios/document/input_file.h"

namespace fakefleet {

// The file itself, or a folder's .yaml, .yml and .json files at any depth, gzipped or not, sorted and without hidden
// ones. A kustomization, or a folder that has one, stands for what it lists. A path that leads to nothing is reported
// at `named_at`.
std::vector<std::string> ListFiles(const std::string& path, const Location& named_at, Diagnostics& diagnostics,
                                   InputLog& log);

// The decoded text of a small file that can be read again, as a pipe cannot. Otherwise empty.
std::string PeekAtSmallFile(const std::string& path, InputLog& log);

}  // namespace fakefleet
