#pragma once

#include <string_view>

namespace fakefleet {

std::string_view Version();

}  // namespace fakefleet
