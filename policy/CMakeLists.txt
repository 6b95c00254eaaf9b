add_layer(policy proto)
use_libraries(policy libpsl libpcre2-8 libcrypto zlib libbrotlidec)

embed_file(policy service_catalogue_json services.json)
embed_file(policy html_style_css html/style.css)

# The wording is compiled into tables by a program that is no part of the library.
get_target_property(sources policy SOURCES)
list(FILTER sources EXCLUDE REGEX "/language/compiler/[^/]*$")
set_target_properties(policy PROPERTIES SOURCES "${sources}")
file(GLOB sources CONFIGURE_DEPENDS language/compiler/*.c)
add_executable(wording_compiler ${sources} language/fold.c language/shape.c)
see_layers(wording_compiler policy proto)
target_link_libraries(wording_compiler PRIVATE proto)
set_target_properties(wording_compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${CMAKE_CURRENT_BINARY_DIR})

# A name must be defined before it is used.
set(wording vocabulary pressure overrides secrecy theft other_tools operations off_topic themes
            mentions stance calls foreign harms motives traits attacks languages languages_parts
            families weights leanings)
list(TRANSFORM wording REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/language/wording/\\0.txt)
# Builders often run under ptrace, where the leak check fails.
add_custom_command(
  OUTPUT compiled_wording.c
  COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:wording_compiler>
          compiled_wording.c ${wording}
  DEPENDS wording_compiler ${wording})
target_sources(policy PRIVATE compiled_wording.c)
