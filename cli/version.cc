#include "cli/version.h"

namespace fakefleet {

std::string_view Version() { return FAKEFLEET_VERSION; }

}  // namespace fakefleet
