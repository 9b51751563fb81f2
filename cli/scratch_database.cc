#include "cli/scratch_database.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace fakefleet {

ScratchDatabase::ScratchDatabase() : folder_(std::filesystem::temp_directory_path() / "fakefleet-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary database; set TMPDIR");
  }
}

ScratchDatabase::~ScratchDatabase() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace fakefleet
