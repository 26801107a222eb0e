# poolbook_embed(<target> <name> <file>...) defines poolbook::embedded::<name>() as the text of the files.
function(poolbook_embed target name)
  set(files ${ARGN})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" -Dname=${name} -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(WRITE ${source} "#include \"http/embedded.h\"\nusing namespace std::string_view_literals;\n"
                       "poolbook::embedded::Files poolbook::embedded::${name}() { return {\n")
  foreach(file ${files})
    file(READ ${file} text)
    get_filename_component(file_name ${file} NAME)
    file(APPEND ${source} "{\"${file_name}\"sv, R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  file(APPEND ${source} "}; }\n")
endif()
