#pragma once

namespace fakefleet {

// A node's Intel cards, as its sysfs shows them, and the flags of the device plugin.
struct IntelGpus {};

}  // namespace fakefleet
