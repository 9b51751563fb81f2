#pragma once

#include "cli/command.h"
#include "scenarios/load.h"
#include "sim/simulate.h"

namespace fakefleet {

// --contact-extenders. A dumped configuration names production hosts, so nothing is contacted without it.
Flag ContactExtendersFlag();

// With that flag, pods are kept as they were written, to be shown to the extenders.
LoadOptions LoadOptionsForExtenders(const Arguments& arguments);

// With that flag, the options gain a client that speaks HTTP.
RunOptions WithExtenderClient(RunOptions options, const Arguments& arguments);

}  // namespace fakefleet
