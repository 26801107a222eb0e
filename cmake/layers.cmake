# poolbook_layer(<name> [USES <layer>...] [LIBRARIES <target>...])
#
# Makes the folder <name> a library. Its headers are reachable, as "<name>/x.h", only through a link in a folder of
# its own, so including a layer that is not among USES fails to compile.
function(poolbook_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${headers}/${name} SYMBOLIC)

  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE fmt::fmt ${layer_LIBRARIES})
endfunction()
