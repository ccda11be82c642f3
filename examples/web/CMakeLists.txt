# The target `web` puts the page in web/ of the build folder, with the shader that samebits emits for it.
set(site ${PROJECT_BINARY_DIR}/web)
foreach(file index.html attractor.js blake3.js)
  configure_file(${file} ${site}/${file} COPYONLY)
endforeach()
add_custom_command(OUTPUT ${site}/attractor.wgsl
                   COMMAND samebits emit ${CMAKE_CURRENT_SOURCE_DIR}/attractor.comp --to wgsl -o ${site}/attractor.wgsl
                   DEPENDS samebits attractor.comp VERBATIM)
add_custom_target(web ALL DEPENDS ${site}/attractor.wgsl)
