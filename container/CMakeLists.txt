# What is installed, and the Debian package. Every path is relative, so the tree can be moved.
set(private libexec/mcpassay)
install(TARGETS mcpassay mcpassayd mcpassay-worker mcpassay-dashboard DESTINATION ${private})
foreach(program mcpassay mcpassayd)
  file(CREATE_LINK ../${private}/${program} ${CMAKE_CURRENT_BINARY_DIR}/${program} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program} DESTINATION bin)
endforeach()

add_executable(describe manual/describe.c)
set_target_properties(describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
see_layers(describe daemon policy proto)
target_link_libraries(describe PRIVATE cli)
add_custom_target(manual ALL)

function(install_filled name destination installed_name)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/manual/${name}.in)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${output} DEPENDS describe ${template} manual/fill.cmake
    COMMAND ${CMAKE_COMMAND} -DDESCRIBE=$<TARGET_FILE:describe> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${template} -DOUTPUT=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/manual/fill.cmake)
  target_sources(manual PRIVATE ${output})
  install(FILES ${output} DESTINATION share/${destination} RENAME ${installed_name})
endfunction()
install_filled(mcpassay.1 man/man1 mcpassay.1)
install_filled(mcpassayd.8 man/man8 mcpassayd.8)
install_filled(mcpassay.bash bash-completion/completions mcpassay)
install_filled(_mcpassay zsh/vendor-completions _mcpassay)

install(FILES systemd/mcpassayd.service systemd/mcpassayd.socket DESTINATION lib/systemd/system)
install(FILES mcpassayd.conf apparmor-profile DESTINATION share/mcpassay)
install(FILES ../README.md DESTINATION share/doc/mcpassay)
install(FILES ../LICENSE DESTINATION share/doc/mcpassay RENAME copyright)
install(DIRECTORY ../docs DESTINATION share/doc/mcpassay)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "mcpassay maintainers <maintainers@mcpassay.example>"
    CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shows what an MCP server really does")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs an MCP server in a sandbox full of decoy secrets, calls its tools, and\nreports what it did against what it declared.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libfaketime")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs, npm, python3, python3-venv, pipx")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
include(CPack)
