# A CMake toolchain for the folder that build-dependencies.sh fills. It is copied there, as toolchain.cmake, beside
# the compilers for that target.
set(prefix ${CMAKE_CURRENT_LIST_DIR})
file(STRINGS ${prefix}/target target)

if(target MATCHES windows)
    set(CMAKE_SYSTEM_NAME Windows)
    set(CMAKE_CROSSCOMPILING_EMULATOR wine)
elseif(target MATCHES macos)
    set(CMAKE_SYSTEM_NAME Darwin)
else()
    set(CMAKE_SYSTEM_NAME Linux)
endif()
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${target})

set(CMAKE_C_COMPILER ${prefix}/bin/cc)
set(CMAKE_CXX_COMPILER ${prefix}/bin/c++)
set(CMAKE_RC_COMPILER ${prefix}/bin/rc)
set(CMAKE_AR ${prefix}/bin/ar)
set(CMAKE_RANLIB ${prefix}/bin/ranlib)
# Only libhorsemat's own names are exported, and what it does not call is left out.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_FLAGS_INIT "-g0 -fvisibility=hidden -ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT -s)
endforeach()

set(CMAKE_FIND_ROOT_PATH ${prefix})
set(CMAKE_PREFIX_PATH ${prefix})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
