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

samebits_llvm_target(llvm_aarch64 aarch64codegen)
samebits_tests(codegen samebits_devices samebits_fuzz samebits::samebits llvm_aarch64)
samebits_tests(devices samebits_devices samebits::samebits)
samebits_tests(api samebits::samebits)

samebits_tests(cases samebits::samebits nlohmann_json::nlohmann_json)
# Tests are listed anew only after a link, and a new kernel is a new test.
file(GLOB case_kernels CONFIGURE_DEPENDS cases/*.comp ${PROJECT_SOURCE_DIR}/bench/kernels/*.comp)
set_property(TARGET cases_tests PROPERTY LINK_DEPENDS ${case_kernels})

add_executable(logistic_map ${PROJECT_SOURCE_DIR}/examples/logistic_map.cpp)
target_link_libraries(logistic_map PRIVATE samebits::samebits)
samebits_tests(cli samebits_cli)
add_dependencies(cli_tests samebits logistic_map)
samebits_tests(frontend samebits_frontend samebits_reference SPIRV-Tools-opt)
samebits_tests(ir samebits_fuzz ${MPFR_LIBRARY})
samebits_tests(reference samebits_reference samebits_fuzz)
samebits_tests(fuzz samebits_fuzz samebits_reference samebits::samebits TBB::tbb)
samebits_tests(passes samebits_passes samebits_frontend samebits_fuzz samebits_reference)
samebits_tests(kernels samebits::samebits samebits_devices TBB::tbb ${MPFR_LIBRARY})
