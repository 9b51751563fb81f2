# What `cmake --install` puts where. No file holds the prefix, so it may be chosen as late as that.
include(GNUInstallDirs)

install(TARGETS fakefleet)

# Not among the docs, which container images often leave out.
install(DIRECTORY scenarios/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/fakefleet PATTERN *.db* EXCLUDE)

# Laid out as in the repository, so that the links between them hold.
install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs deploy TYPE DOC PATTERN *.cc EXCLUDE PATTERN *.db* EXCLUDE)

set(generated ${PROJECT_BINARY_DIR}/cli)
install(FILES ${generated}/fakefleet.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME fakefleet)
install(FILES ${generated}/completion.zsh
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _fakefleet)
install(FILES ${generated}/completion.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME fakefleet.fish)
