# Fills a wheel from the finished build that NEKC_BUILD_DIR names, and compiles
# nothing.

cmake_minimum_required(VERSION 3.25)
project(nekc-prebuilt LANGUAGES NONE)

if(NOT EXISTS "$ENV{NEKC_BUILD_DIR}/python/nekc/lib/libnek_jit.so")
  message(FATAL_ERROR "NEKC_BUILD_DIR is '$ENV{NEKC_BUILD_DIR}'. Set it to the "
                      "absolute path of a finished build of nekc, or unset it.")
endif()
install(CODE [[include("$ENV{NEKC_BUILD_DIR}/python/cmake_install.cmake")]]
  COMPONENT python)
