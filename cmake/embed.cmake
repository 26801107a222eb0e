# poolbook_embed(<target> <file>) defines poolbook::embedded::<file's name as an identifier> as the file's text.
function(poolbook_embed target file)
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dfile=${file} -Dsymbol=${symbol} -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${file} text)
  file(WRITE ${source} "#include \"http/embedded.h\"\nusing namespace std::string_view_literals;\n"
                       "const std::string_view poolbook::embedded::${symbol} = R\"embedded(${text})embedded\"sv;\n")
endif()
