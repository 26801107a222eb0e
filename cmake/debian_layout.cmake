# CPack runs this on the installed files before it packs them, for what Debian does differently.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(share ${root}/usr/share)

file(COPY ${share}/poolbook/poolbook.yaml DESTINATION ${root}/etc/poolbook)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9 --no-name --recursive ${share}/man COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask of the build was.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
