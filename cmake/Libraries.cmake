find_package(fmt REQUIRED)

# What every target is compiled with. Scores must match Go's doubles bit for bit, so nothing may be fused.
add_library(fakefleet_options INTERFACE)
target_compile_options(fakefleet_options INTERFACE
  -Wall -Wextra -Wpedantic $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Wno-missing-field-initializers -Werror
  -ffp-contract=off)
target_include_directories(fakefleet_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(fakefleet_options INTERFACE fmt::fmt)

set(FAKEFLEET_COMMON_HEADERS
  <algorithm> <array> <chrono> <cmath> <functional> <map> <memory> <optional> <set> <span> <string> <string_view>
  <unordered_map> <variant> <vector> <fmt/format.h>)

include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)

# Makes the library fakefleet_NAME from every source file below the current folder.
function(fakefleet_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(fakefleet_${name} STATIC ${sources})
  target_link_libraries(fakefleet_${name} PUBLIC fakefleet_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(FAKEFLEET_SANITIZE STREQUAL "address" AND name STREQUAL "scenarios")
    # The fuzzer steers by what it reaches in the readers. Counting the rest too would only slow it.
    target_compile_options(fakefleet_${name} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  target_precompile_headers(fakefleet_${name} PRIVATE ${FAKEFLEET_COMMON_HEADERS} ${FAKEFLEET_${name}_HEADERS})
endfunction()
