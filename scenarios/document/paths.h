#pragma once

#include <string>

namespace fakefleet {

// The same for every path that leads to one file.
std::string FileIdentity(const std::string& path);

// `path` taken from the folder of `file`.
std::string PathBeside(const std::string& file, const std::string& path);

// The last part of the path, without .gz and its extension.
std::string FileStem(const std::string& path);

// Whether the name ends in .yaml, .yml or .json, with or without .gz after it.
bool IsNamedAsManifest(const std::string& path);

}  // namespace fakefleet
