#pragma once

#include <cstddef>
#include <functional>

namespace fakefleet {

// The cores that this process may use.
std::size_t UsableCores();

// What is left of a task once its slow part is done.
using Conclusion = std::function<void()>;

// Calls `task` for 0 to count - 1 on several threads, and the conclusions one at a time and in that order, so that
// their effects do not depend on the threads. Tasks run only a bounded way ahead of the conclusions. Once anything
// throws, no more tasks start. Those that end are still concluded, and the earliest task's exception is thrown again
// here. The calling thread only waits, and calls `tick` a few times a second.
void RunInOrder(std::size_t count, std::size_t threads, const std::function<Conclusion(std::size_t)>& task,
                const std::function<void()>& tick);

}  // namespace fakefleet
