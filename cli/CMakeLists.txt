# Each shared library adds to the start of every process, and a short run is over in milliseconds.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(CURL 7.85 REQUIRED)  # Only its headers: extenders/http.cc loads it when it is needed.
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

fakefleet_library(cli
  PUBLIC fakefleet_sim fakefleet_scenarios fakefleet_reports
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fakefleet_cli PRIVATE ${CURL_INCLUDE_DIRS})
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS FAKEFLEET_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)

add_executable(fakefleet main.cc)
target_link_libraries(fakefleet PRIVATE fakefleet_cli)
set_target_properties(fakefleet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The program writes its own manual page and completion scripts, so whatever builds it leaves all that is installed.
add_custom_command(TARGET fakefleet POST_BUILD
  COMMAND fakefleet help --man > fakefleet.1
  COMMAND fakefleet completion bash > completion.bash
  COMMAND fakefleet completion zsh > completion.zsh
  COMMAND fakefleet completion fish > completion.fish
  BYPRODUCTS fakefleet.1 completion.bash completion.zsh completion.fish
  VERBATIM)
