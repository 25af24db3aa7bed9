cmake_minimum_required(VERSION 3.25)
project(ffcx-bench LANGUAGES CXX)

set(FFCX_PREFIX "" CACHE PATH "The conda environment that holds FFCx 0.11")

set(python ${FFCX_PREFIX}/bin/python -I)
execute_process(
  COMMAND ${python} -c "import ffcx.codegeneration as c; print(c.get_include_path(), end='')"
  OUTPUT_VARIABLE ufcx_folder COMMAND_ERROR_IS_FATAL ANY)

add_custom_command(OUTPUT forms.c DEPENDS generate.py
  COMMAND ${python} ${PROJECT_SOURCE_DIR}/generate.py forms.c)

# Either compiler can be three times as fast as the other, so the program loads both's kernels.
function(add_kernels variant compiler)
  add_custom_command(OUTPUT ${variant}.so DEPENDS ${PROJECT_BINARY_DIR}/forms.c
    COMMAND ${compiler} -std=c17 -O3 -march=native -ffast-math -fPIC -shared -I ${ufcx_folder}
            forms.c -o ${variant}.so)
  target_sources(bench PRIVATE ${variant}.so)
endfunction()

add_executable(bench Main.cpp)
set_target_properties(bench PROPERTIES CXX_STANDARD 17 BUILD_RPATH $ORIGIN)
target_compile_options(bench PRIVATE -O2 -march=native)
target_include_directories(bench PRIVATE ..)
target_include_directories(bench SYSTEM PRIVATE ${ufcx_folder})

add_kernels(gcc gcc)
add_kernels(clang clang-22)
