cmake_minimum_required(VERSION 3.20)

# horsemat.h owns the version.
file(STRINGS libhorsemat/include/horsemat.h version_lines REGEX "^#define HM_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers . version)
project(horsemat VERSION ${version} LANGUAGES C DESCRIPTION "Materials from a JSON file to uniform buffers and pixels")

option(HORSEMAT_COMPILER "Build the shader compiler, on glslang and SPIRV-Cross" ON)
option(HORSEMAT_TESTS "Build the C tests" OFF)
option(HORSEMAT_WERROR "Treat warnings as errors" OFF)
set(HORSEMAT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(HORSEMAT_WARNINGS -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wvla -Wmissing-prototypes)
if(HORSEMAT_WERROR)
    list(APPEND HORSEMAT_WARNINGS -Werror)
endif()
if(HORSEMAT_SANITIZE)
    add_compile_options(-fsanitize=${HORSEMAT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${HORSEMAT_SANITIZE})
endif()
if(WIN32 AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    # Windows has no run path: a program finds the DLLs that are beside it.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libhorsemat)
endif()
if(HORSEMAT_TESTS)
    enable_testing()
endif()

add_subdirectory(libhorsemat)
