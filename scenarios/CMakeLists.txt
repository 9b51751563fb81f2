find_package(nlohmann_json 3.11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_library(LIBMAGIC_LIBRARY magic REQUIRED)
find_package(ZLIB REQUIRED)
find_path(LIBYAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(LIBYAML_LIBRARY yaml REQUIRED)

# The examples are compiled in, so that the program needs no files beside it.
file(GLOB examples CONFIGURE_DEPENDS examples/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples})
set(example_rows "")
foreach(example ${examples})
  cmake_path(GET example STEM example_name)
  file(READ ${example} example_text)
  string(APPEND example_rows "MakeExample(\"${example_name}\", R\"yaml(${example_text})yaml\"),\n")
endforeach()
file(CONFIGURE OUTPUT example_rows.inc CONTENT "@example_rows@" @ONLY)

fakefleet_library(scenarios PUBLIC fakefleet_models
  PRIVATE fakefleet_fake_devices nlohmann_json::nlohmann_json ${LIBYAML_LIBRARY} ${LIBMAGIC_LIBRARY} ICU::uc ZLIB::ZLIB)
target_include_directories(fakefleet_scenarios PRIVATE ${PROJECT_BINARY_DIR} ${LIBYAML_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
