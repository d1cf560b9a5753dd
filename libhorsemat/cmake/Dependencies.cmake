# Finds the system's libraries. All that are missing are named at once, with the command that installs them.

add_library(horsemat_dependencies INTERFACE)
set(HORSEMAT_LINKED "")

# horsemat_need(NAME HEADER file [SUFFIX folder] [LIBRARY name] APT package DNF package BREW package)
function(horsemat_need name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;SUFFIX;LIBRARY;APT;DNF;BREW" "")
    find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIX})
    if(arg_LIBRARY)
        find_library(${name}_LIBRARY ${arg_LIBRARY})
    endif()
    if(NOT ${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT ${name}_LIBRARY))
        set(missing "${missing} ${name}" PARENT_SCOPE)
        foreach(manager APT DNF BREW)
            set(missing_${manager} "${missing_${manager}} ${arg_${manager}}" PARENT_SCOPE)
        endforeach()
        return()
    endif()
    target_include_directories(horsemat_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    if(arg_LIBRARY)
        set(HORSEMAT_LINKED ${HORSEMAT_LINKED} ${${name}_LIBRARY} PARENT_SCOPE)
        set(HORSEMAT_LINK_FLAGS "${HORSEMAT_LINK_FLAGS} -l${arg_LIBRARY}" PARENT_SCOPE)
    endif()
endfunction()

horsemat_need(cJSON HEADER cJSON.h SUFFIX cjson LIBRARY cjson APT libcjson-dev DNF cjson-devel BREW cjson)
horsemat_need(cglm HEADER cglm/cglm.h APT libcglm-dev DNF cglm-devel BREW cglm)
horsemat_need(stb_image HEADER stb_image.h SUFFIX stb APT libstb-dev DNF stb_image-devel BREW stb)
horsemat_need(libjpeg-turbo HEADER jpeglib.h LIBRARY jpeg APT libjpeg-dev DNF libjpeg-turbo-devel BREW jpeg-turbo)
horsemat_need(libdeflate HEADER libdeflate.h LIBRARY deflate APT libdeflate-dev DNF libdeflate-devel BREW libdeflate)
horsemat_need(Zstandard HEADER zstd.h LIBRARY zstd APT libzstd-dev DNF libzstd-devel BREW zstd)
horsemat_need(tinyexr HEADER tinyexr.h LIBRARY tinyexr APT libtinyexr-dev DNF tinyexr-devel BREW tinyexr)
horsemat_need(xxHash HEADER xxhash.h APT libxxhash-dev DNF xxhash-devel BREW xxhash)

if(HORSEMAT_COMPILER)
    set(core_linked ${HORSEMAT_LINKED})
    set(core_flags ${HORSEMAT_LINK_FLAGS})
    set(HORSEMAT_LINKED "")
    horsemat_need(glslang HEADER glslang/Public/resource_limits_c.h LIBRARY glslang
                  APT glslang-dev DNF glslang-devel BREW glslang)
    horsemat_need(SPIRV-Cross HEADER spirv_cross_c.h SUFFIX spirv_cross LIBRARY spirv-cross-c-shared
                  APT libspirv-cross-c-shared-dev DNF spirv-cross-devel BREW spirv-cross)
    set(HORSEMAT_COMPILER_LINKED ${HORSEMAT_LINKED})
    set(HORSEMAT_LINKED ${core_linked})
    set(HORSEMAT_LINK_FLAGS ${core_flags})
endif()

if(missing)
    message(FATAL_ERROR "horsemat needs these libraries:${missing}\n"
                        "  Debian, Ubuntu: apt install${missing_APT}\n"
                        "  Fedora:         dnf install${missing_DNF}\n"
                        "  Homebrew:       brew install${missing_BREW}\n")
endif()

find_package(Threads REQUIRED)
if(WIN32)
    list(APPEND HORSEMAT_LINKED gdi32 user32)
    if(MINGW)
        list(APPEND HORSEMAT_LINKED stdc++) # for a static tinyexr
    endif()
else()
    list(APPEND HORSEMAT_LINKED ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()

# Python is needed only to build. The checkout's own environment, which `make` sets up, has glad.
if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
    set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import glad.plugin" RESULT_VARIABLE no_glad ERROR_QUIET)
if(no_glad)
    message(FATAL_ERROR "horsemat needs glad 2 to generate its OpenGL loader:\n"
                        "  ${Python_EXECUTABLE} -m pip install glad2\n"
                        "Or run `make setup`, which installs all that the build needs.\n")
endif()
