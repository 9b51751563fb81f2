cmake_minimum_required(VERSION 3.25)
project(fakefleet VERSION 0.1.0 DESCRIPTION "A simulator for GPU clusters on Kubernetes" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

include(CTest)
include(cmake/Libraries.cmake)

# In the order of their dependencies; docs/architecture.md draws the arrows.
foreach(folder models fake_devices sim scenarios reports cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

# Draws the README's chart; docs/compare.md has the commands.
add_executable(demo_chart EXCLUDE_FROM_ALL docs/images/demo_chart.cc)
target_link_libraries(demo_chart PRIVATE fakefleet_reports fakefleet_options)
