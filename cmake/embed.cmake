# Embeds a data file as `extern const char SYMBOL[]`, with a NUL after it.
function(embed_file target symbol file)
  set(data ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
    .section .rodata
    .global ${symbol}
${symbol}:
    .incbin "${data}"
    .byte 0
    .section .note.GNU-stack,"",%progbits
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${data})
  target_sources(${target} PRIVATE ${source})
endfunction()
