# samebits_embed_routines(TARGET) compiles kernels/routines.comp to the header routines.spv.h, for TARGET to include.
function(samebits_embed_routines target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(MAKE_DIRECTORY ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
  add_custom_command(
    OUTPUT ${folder}/routines.spv.h
    COMMAND ${GLSLANG_VALIDATOR} -V --quiet --target-env vulkan1.2 --keep-uncalled --vn routine_words
            -o ${folder}/routines.spv.h ${PROJECT_SOURCE_DIR}/kernels/routines.comp
    DEPENDS ${sources}
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/routines.spv.h)
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
