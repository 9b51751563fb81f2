# A library that the durability tests preload into the program. It loads before a sanitizer's, so it has none itself.
add_library(faults MODULE ${CMAKE_CURRENT_LIST_DIR}/faults.cc)
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(e2e/durability_test.cc PROPERTIES
  COMPILE_DEFINITIONS FAKEFLEET_FAULTS="$<TARGET_FILE:faults>")
cmake_language(DEFER CALL add_dependencies e2e_tests faults)
