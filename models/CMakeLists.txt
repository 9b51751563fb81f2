find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
find_library(NLOPT_LIBRARY nlopt REQUIRED)

fakefleet_library(models PRIVATE ${NLOPT_LIBRARY})
target_include_directories(fakefleet_models PRIVATE ${NLOPT_INCLUDE_DIR})
