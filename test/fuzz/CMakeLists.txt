set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

# Instrumented copies of the libraries, so that the other targets stay as they are.
add_executable(fuzz-frontend FuzzFrontend.cpp)
foreach(library nekc-algebra nekc-program nekc-syntax nekc-sema nekc-forms)
  get_target_property(sources ${library} SOURCES)
  get_target_property(folder ${library} SOURCE_DIR)
  list(TRANSFORM sources PREPEND ${folder}/)
  target_sources(fuzz-frontend PRIVATE ${sources})
endforeach()
target_compile_options(fuzz-frontend PRIVATE ${sanitizers} -fsanitize=fuzzer -O1 -g -UNDEBUG)
target_compile_definitions(fuzz-frontend PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(fuzz-frontend PRIVATE ${sanitizers} -fsanitize=fuzzer)
target_link_libraries(fuzz-frontend PRIVATE nekc-element nekc-llvm)
