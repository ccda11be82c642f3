find_package(GTest REQUIRED)
include(GoogleTest)

# samebits_tests(FOLDER LIBRARY...) builds tests/FOLDER/*_test.cpp as the program FOLDER_tests.
function(samebits_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${folder}_tests PRIVATE SAMEBITS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${folder}_tests PRIVATE -O1)
  target_link_libraries(${folder}_tests PRIVATE GTest::gmock_main ${ARGN})
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT SAMEBITS_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

