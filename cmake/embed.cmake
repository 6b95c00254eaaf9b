# Embeds a data file as `extern const char SYMBOL[]`, with a NUL after it, at `SYMBOL_end`.
function(embed_file target symbol file)
  cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE data)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
    .section .rodata
    .global ${symbol}, ${symbol}_end
${symbol}:
    .incbin "${data}"
${symbol}_end:
    .byte 0
    .section .note.GNU-stack,"",%progbits
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${data})
  target_sources(${target} PRIVATE ${source})
endfunction()
