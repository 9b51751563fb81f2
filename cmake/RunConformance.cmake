# Runs the conformance suite SUITE of the script CHECKER against PROGRAM, or says why it cannot.
if(EXISTS ${CHECKER})
  execute_process(COMMAND python3 ${CHECKER} ${PROGRAM} ${SUITE} COMMAND_ERROR_IS_FATAL ANY)
else()
  message("Skipped: the recorded answers are not beside this checkout (no ${CHECKER})")
endif()
