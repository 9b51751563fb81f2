# CPack runs this on the files that it is about to pack, to change what Debian wants otherwise than `cmake --install`.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)

execute_process(COMMAND gzip -9 --no-name ${share}/man/man1/fakefleet.1 COMMAND_ERROR_IS_FATAL ANY)

# Debian's zsh reads site-functions only under /usr/local.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

# The builder's umask would otherwise decide who can reach the installed files.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
