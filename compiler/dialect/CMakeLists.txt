add_library(nekc-mlir INTERFACE)
target_include_directories(nekc-mlir SYSTEM INTERFACE
  ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(nekc-mlir INTERFACE MLIR nekc-llvm)

# nekc_tablegen(<list> <file.td> <output> <mlir-tblgen option>...)
# Generates build/generated/<output>, and appends its path to <list>.
function(nekc_tablegen list source output)
  set(path ${PROJECT_BINARY_DIR}/generated/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  file(GLOB descriptions *.td)
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -I${CMAKE_CURRENT_SOURCE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} --write-if-changed -o ${path}
    DEPENDS ${descriptions} VERBATIM)
  set(${list} ${${list}} ${path} PARENT_SCOPE)
endfunction()

# nekc_mlir_library(<name> <source>... [LINK <library>...])
# As nekc_library, with the dialect's precompiled header.
function(nekc_mlir_library name)
  nekc_library(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM nekc-dialect)
endfunction()

nekc_tablegen(generated NirOps.td dialect/NirDialect.h.inc -gen-dialect-decls)
nekc_tablegen(generated NirOps.td dialect/NirDialect.cpp.inc -gen-dialect-defs)
nekc_tablegen(generated NirOps.td dialect/NirTypes.h.inc -gen-typedef-decls)
nekc_tablegen(generated NirOps.td dialect/NirTypes.cpp.inc -gen-typedef-defs)
nekc_tablegen(generated NirOps.td dialect/NirAttributes.h.inc -gen-attrdef-decls)
nekc_tablegen(generated NirOps.td dialect/NirAttributes.cpp.inc -gen-attrdef-defs)
nekc_tablegen(generated NirOps.td dialect/NirOps.h.inc -gen-op-decls)
nekc_tablegen(generated NirOps.td dialect/NirOps.cpp.inc -gen-op-defs)
nekc_tablegen(generated NirOps.td docs/dialect.md -gen-dialect-doc -dialect=nir)

nekc_library(nekc-dialect
  Checks.cpp KernelInfo.cpp Ops.cpp Pointwise.cpp Syntax.cpp Tables.cpp Types.cpp
  VerifyCoreOps.cpp VerifyMemoryOps.cpp VerifyTableOps.cpp ${generated}
  LINK nekc-mlir nekc-algebra nekc-element)
target_precompile_headers(nekc-dialect PRIVATE Precompiled.h)
