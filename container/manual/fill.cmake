# Fills TEMPLATE in with what the program DESCRIBE prints, and writes OUTPUT.
foreach(part commands options bash zsh)
  execute_process(COMMAND ${DESCRIBE} ${part} OUTPUT_VARIABLE ${part}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
configure_file(${TEMPLATE} ${OUTPUT} @ONLY)
file(TOUCH ${OUTPUT})
