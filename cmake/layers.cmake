# A target's include path holds links to the layers that it may use and no others, so a forbidden
# include fails the build.
function(see_layers target)
  string(JOIN "-" view ${ARGN})
  set(view ${PROJECT_BINARY_DIR}/include/${view})
  file(MAKE_DIRECTORY ${view})
  foreach(layer ${ARGN})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${view}/${layer} SYMBOLIC)
  endforeach()
  target_include_directories(${target} PRIVATE ${view})
endfunction()

# Links pkg-config modules.
function(use_libraries target)
  foreach(module ${ARGN})
    if(NOT TARGET PkgConfig::${module})
      pkg_check_modules(${module} REQUIRED IMPORTED_TARGET GLOBAL ${module})
    endif()
    target_link_libraries(${target} PUBLIC PkgConfig::${module})
  endforeach()
endfunction()

# Makes a library of every C file at or below the current folder.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  see_layers(${name} ${name} ${ARGN})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
