find_package(GTest REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# What every test program is built with. Tests are not optimised, since they take longer to compile than to run.
add_library(test_options INTERFACE)
target_link_libraries(test_options INTERFACE fakefleet_options GTest::gmock GTest::gtest_main)
target_compile_options(test_options INTERFACE -O0)
target_compile_definitions(test_options INTERFACE FAKEFLEET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

include(faults/Faults.cmake)

fakefleet_precompile(test_headers test_options <gmock/gmock.h> <gtest/gtest.h>)

# Makes the test program NAME_tests from every source file below tests/NAME, linked with the other arguments.
function(fakefleet_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} test_options)
  fakefleet_compile_by_folder(${name}_tests test_headers)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
endfunction()

add_test(NAME includes COMMAND ${CMAKE_COMMAND}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)

fakefleet_tests(models fakefleet_models)
fakefleet_tests(fake_devices fakefleet_fake_devices)
fakefleet_tests(scenarios fakefleet_scenarios)
fakefleet_tests(sim fakefleet_sim fakefleet_scenarios)
fakefleet_tests(reports fakefleet_reports)
fakefleet_tests(cli fakefleet_cli nlohmann_json::nlohmann_json PkgConfig::httplib)

# These run the real program.
foreach(suite e2e browser)
  fakefleet_tests(${suite} SQLite::SQLite3 nlohmann_json::nlohmann_json)
  add_dependencies(${suite}_tests fakefleet)
  target_compile_definitions(${suite}_tests PRIVATE FAKEFLEET_PROGRAM="$<TARGET_FILE:fakefleet>")
endforeach()
target_sources(browser_tests PRIVATE e2e/harness.cc)

add_subdirectory(fuzz)

# Answers recorded from the real components. They are kept beside the repository, so a clone may lack them.
foreach(suite decisions sequences admission pace devices stories manifests mpijob field-cases gangs throughput packing queueing books
    answers traces plugins rules field-rules dumps controllers scaling)
  add_test(NAME conformance_${suite} COMMAND ${CMAKE_COMMAND}
    -DCHECKER=${PROJECT_SOURCE_DIR}/../shared/tools/conformance.py -DPROGRAM=$<TARGET_FILE:fakefleet>
    -DSUITE=${suite} -P ${PROJECT_SOURCE_DIR}/cmake/RunConformance.cmake)
  set_tests_properties(conformance_${suite} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
endforeach()

# Timings of a sanitized build would mean nothing.
if(FAKEFLEET_SANITIZE)
  return()
endif()

file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cc)
find_package(benchmark REQUIRED)
add_executable(benchmarks ${benchmark_sources})
target_link_libraries(benchmarks PRIVATE fakefleet_cli benchmark::benchmark_main)
target_compile_definitions(benchmarks PRIVATE FAKEFLEET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
fakefleet_compile_by_folder(benchmarks common_headers)

# These run the real program, so that its start, its memory and its database count too.
file(GLOB whole_benchmark_sources CONFIGURE_DEPENDS benchmarks/whole/*.cc)
add_executable(whole_benchmarks ${whole_benchmark_sources})
target_link_libraries(whole_benchmarks PRIVATE fakefleet_reports SQLite::SQLite3 nlohmann_json::nlohmann_json yaml)
target_compile_definitions(whole_benchmarks PRIVATE FAKEFLEET_PROGRAM="$<TARGET_FILE:fakefleet>")
add_dependencies(whole_benchmarks fakefleet)
fakefleet_compile_by_folder(whole_benchmarks common_headers)
