find_package(ICU REQUIRED COMPONENTS uc)  # Only for the macros of its headers.
find_package(SQLite3 REQUIRED)
find_package(nlohmann_json REQUIRED)

fakefleet_library(reports PUBLIC fakefleet_models PRIVATE SQLite::SQLite3 nlohmann_json::nlohmann_json ${LIBYAML_LIBRARY})
target_include_directories(fakefleet_reports PRIVATE ${ICU_INCLUDE_DIRS} ${LIBYAML_INCLUDE_DIR})
