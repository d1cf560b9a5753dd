# Finds the libraries, in the system or under CMAKE_PREFIX_PATH. One error lists all that are missing, with the
# command that installs them.

add_library(horsemat_dependencies INTERFACE)
set(HORSEMAT_LINKED "")
set(HORSEMAT_FOUND "")

# horsemat_need(NAME HEADER file [SUFFIX folder] [LIBRARY name...] [STATIC_NEEDS name...]
#               APT package DNF package BREW package)
# The first LIBRARY that exists is linked. If it is an archive, so are those of STATIC_NEEDS that exist.
function(horsemat_need name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;SUFFIX;APT;DNF;BREW" "LIBRARY;STATIC_NEEDS")
    find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIX})
    if(arg_LIBRARY)
        find_library(${name}_LIBRARY NAMES ${arg_LIBRARY})
    endif()
    if(NOT ${name}_INCLUDE_DIR OR (arg_LIBRARY AND NOT ${name}_LIBRARY))
        set(missing "${missing} ${name}" PARENT_SCOPE)
        foreach(manager APT DNF BREW)
            set(missing_${manager} "${missing_${manager}} ${arg_${manager}}" PARENT_SCOPE)
        endforeach()
        return()
    endif()
    target_include_directories(horsemat_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    set(HORSEMAT_FOUND ${HORSEMAT_FOUND} ${name} PARENT_SCOPE)
    if(NOT arg_LIBRARY)
        return()
    endif()

    set(libraries ${${name}_LIBRARY})
    if(libraries MATCHES "${CMAKE_STATIC_LIBRARY_SUFFIX}$")
        foreach(part ${arg_STATIC_NEEDS})
            find_library(${name}_${part}_LIBRARY ${part})
            if(${name}_${part}_LIBRARY)
                list(APPEND libraries ${${name}_${part}_LIBRARY})
            endif()
        endforeach()
    endif()
    list(GET arg_LIBRARY 0 usual_name)
    set(HORSEMAT_LINKED ${HORSEMAT_LINKED} ${libraries} PARENT_SCOPE)
    set(HORSEMAT_LINK_FLAGS "${HORSEMAT_LINK_FLAGS} -l${usual_name}" PARENT_SCOPE)
endfunction()

horsemat_need(cJSON HEADER cJSON.h SUFFIX cjson LIBRARY cjson APT libcjson-dev DNF cjson-devel BREW cjson)
horsemat_need(cglm HEADER cglm/cglm.h APT libcglm-dev DNF cglm-devel BREW cglm)
horsemat_need(stb HEADER stb_image.h SUFFIX stb APT libstb-dev DNF stb_image-devel BREW stb)
horsemat_need(libjpeg-turbo HEADER jpeglib.h LIBRARY jpeg APT libjpeg-dev DNF libjpeg-turbo-devel BREW jpeg-turbo)
horsemat_need(libdeflate HEADER libdeflate.h LIBRARY deflate deflatestatic
              APT libdeflate-dev DNF libdeflate-devel BREW libdeflate)
horsemat_need(zstd HEADER zstd.h LIBRARY zstd APT libzstd-dev DNF libzstd-devel BREW zstd)
horsemat_need(tinyexr HEADER tinyexr.h LIBRARY tinyexr STATIC_NEEDS miniz z
              APT libtinyexr-dev DNF tinyexr-devel BREW tinyexr)
horsemat_need(xxHash HEADER xxhash.h APT libxxhash-dev DNF xxhash-devel BREW xxhash)

# tinyexr, glslang and SPIRV-Cross are C++. Microsoft's linker finds that runtime by itself.
if(APPLE)
    set(HORSEMAT_CXX_RUNTIME c++)
elseif(NOT MSVC)
    set(HORSEMAT_CXX_RUNTIME stdc++)
endif()
if(tinyexr_LIBRARY MATCHES "${CMAKE_STATIC_LIBRARY_SUFFIX}$")
    list(APPEND HORSEMAT_LINKED ${HORSEMAT_CXX_RUNTIME})
endif()

if(HORSEMAT_COMPILER)
    set(core_linked ${HORSEMAT_LINKED})
    set(core_flags ${HORSEMAT_LINK_FLAGS})
    set(HORSEMAT_LINKED "")
    horsemat_need(glslang HEADER glslang/Public/resource_limits_c.h LIBRARY glslang
                  APT glslang-dev DNF glslang-devel BREW glslang)
    horsemat_need(SPIRV-Cross HEADER spirv_cross_c.h SUFFIX spirv_cross LIBRARY spirv-cross-c-shared spirv-cross-c
                  STATIC_NEEDS spirv-cross-hlsl spirv-cross-msl spirv-cross-cpp spirv-cross-reflect spirv-cross-glsl
                               spirv-cross-core
                  APT libspirv-cross-c-shared-dev DNF spirv-cross-devel BREW spirv-cross)
    set(HORSEMAT_COMPILER_LINKED ${HORSEMAT_LINKED})
    set(HORSEMAT_LINKED ${core_linked})
    set(HORSEMAT_LINK_FLAGS ${core_flags})
endif()

if(missing)
    message(FATAL_ERROR "horsemat needs these libraries:${missing}\n"
                        "  Debian, Ubuntu: apt install${missing_APT}\n"
                        "  Fedora:         dnf install${missing_DNF}\n"
                        "  Homebrew:       brew install${missing_BREW}\n"
                        "  vcpkg:          give CMake its toolchain file, and it installs what vcpkg.json lists\n")
endif()

find_package(Threads REQUIRED)
if(WIN32)
    list(APPEND HORSEMAT_LINKED gdi32 user32)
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
