# Run while installing. The manual pages and the shells' completions are what the built programs say of themselves, so
# they cannot drift from the flags. `bin` is the folder of those programs.
cmake_policy(VERSION 3.25)

# Copies `text` to `path` under the prefix, by way of the build folder so that DESTDIR and the manifest apply.
macro(install_text bin path text)
  cmake_path(SET destination "${path}")
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(GET destination FILENAME name)
  cmake_path(GET destination PARENT_PATH folder)
  file(WRITE "${bin}/../manuals/${name}" "${${text}}")
  file(INSTALL "${bin}/../manuals/${name}" DESTINATION "${folder}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endmacro()

function(install_manuals bin version mandir)
  find_program(HELP2MAN help2man)
  if(NOT HELP2MAN)
    message(WARNING "help2man is missing, so no manual pages are installed")
    return()
  endif()
  set(ENV{PATH} "${bin}:$ENV{PATH}")
  execute_process(COMMAND poolbook __complete -- "" OUTPUT_VARIABLE commands COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n]+" commands "${commands}")
  list(TRANSFORM commands PREPEND "poolbook ")
  foreach(command poolbook poolbook-replay ${commands})
    string(REPLACE " " ";" words ${command})
    string(REPLACE " " "-" title ${command})
    execute_process(COMMAND ${words} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^\n]*" summary "${help}")
    # Left to itself, help2man would name each command's page after the program.
    file(WRITE "${bin}/../manuals/name.h2m" "[NAME]\n${title} \\- ${summary}\n")
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../ops/system/manual.h2m" common)
    file(APPEND "${bin}/../manuals/name.h2m" "${common}")
    execute_process(
      COMMAND ${HELP2MAN} --no-info "--source=poolbook ${version}" --version-string=${version}
              "--include=${bin}/../manuals/name.h2m" ${command}
      OUTPUT_VARIABLE page COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n.SH NAME" "\n.nh\n.ad l\n.SH NAME" page "${page}")  # Flags and variables are not hyphenated.
    install_text("${bin}" "${mandir}/man1/${title}.1" page)
  endforeach()
  return(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
endfunction()

function(install_completions bin datadir)
  foreach(shell bash fish zsh)
    execute_process(COMMAND "${bin}/poolbook" completion ${shell} OUTPUT_VARIABLE ${shell} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  # zsh runs this file as the first completion, so it must complete as well as define.
  set(zsh "#compdef poolbook\n${zsh}_poolbook \"$@\"\n")
  install_text("${bin}" "${datadir}/bash-completion/completions/poolbook" bash)
  install_text("${bin}" "${datadir}/fish/vendor_completions.d/poolbook.fish" fish)
  install_text("${bin}" "${datadir}/zsh/site-functions/_poolbook" zsh)
  return(PROPAGATE CMAKE_INSTALL_MANIFEST_FILES)
endfunction()
