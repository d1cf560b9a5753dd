include(CheckCCompilerFlag)
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

add_custom_command(
    OUTPUT ${generated}/src/gl.c
    COMMAND ${Python_EXECUTABLE} -m glad --quiet --reproducible --out-path ${generated} --api gl:core=3.3,egl=1.5
            --extensions ${CMAKE_CURRENT_SOURCE_DIR}/cmake/gl_extensions.txt c --mx
    DEPENDS cmake/gl_extensions.txt)

add_custom_command(
    OUTPUT ${generated}/src/vulkan.c
    COMMAND ${Python_EXECUTABLE} -m glad --quiet --reproducible --out-path ${generated} --api vulkan=1.3
            --extensions VK_EXT_debug_utils,VK_EXT_depth_clip_control,VK_KHR_portability_enumeration,VK_KHR_portability_subset
            c --mx)
set(loaders ${generated}/src/gl.c ${generated}/src/vulkan.c)

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.h)
add_custom_command(
    OUTPUT ${generated}/embedded.c
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/cmake/embed.py ${PROJECT_SOURCE_DIR}/shaders
            ${CMAKE_CURRENT_SOURCE_DIR}/src ${generated}/embedded.c
    DEPENDS cmake/embed.py ${shaders} ${sources})

if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/(os_posix|egl_context|glfw_context)\\.c$")
    set(system_definitions _WIN32_WINNT=0x0a00 WIN32_LEAN_AND_MEAN)
else()
    list(FILTER sources EXCLUDE REGEX "/(os_windows|wgl_context|d3d12_[a-z]+)\\.c$")
    set(system_definitions _POSIX_C_SOURCE=200809L EGL_NO_X11)
endif()
if(HORSEMAT_STANDARD_C)
    list(FILTER sources EXCLUDE REGEX "/(kernels_[0-9]+|jpeg_(cells|lanes|scan|shrink))\\.c$")
    list(APPEND system_definitions HM_STANDARD_C)
endif()

# The objects serve both libraries, and the tests that reach inside.
add_library(horsemat_objects OBJECT ${sources} ${generated}/embedded.c ${loaders})
set_target_properties(horsemat_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(horsemat_objects PUBLIC include src)
target_include_directories(horsemat_objects SYSTEM PUBLIC ${generated}/include)
target_compile_definitions(horsemat_objects PUBLIC ${system_definitions} CGLM_ALL_UNALIGNED)
target_compile_definitions(horsemat_objects PRIVATE HM_BUILD_SHARED)
target_compile_options(horsemat_objects PRIVATE ${HORSEMAT_WARNINGS} ${HORSEMAT_FLOAT_OPTIONS})
target_link_libraries(horsemat_objects PUBLIC horsemat_dependencies ${HORSEMAT_LINKED})
set_source_files_properties(${loaders} PROPERTIES COMPILE_OPTIONS ${HORSEMAT_NO_WARNINGS})
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    # GCC keeps AVX values on the stack with aligned moves, but on Windows does not align the stack for them (its bug 54412).
    target_compile_options(horsemat_objects PUBLIC -Wa,-muse-unaligned-vector-move)
endif()

# The wide kernels are chosen at run time. Off x86 they are never chosen, and compile as several narrow vectors.
set(flags_8 -Wno-psabi)
set(flags_16 -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(flags_8 -mavx2 -mbmi2)
    set(flags_16 -mavx512f -mavx512bw -mavx512dq -mavx512vl)
    check_c_compiler_flag(-mevex512 has_evex512) # without which Clang 18 to 20 may keep to 256 bits
    if(has_evex512 AND CMAKE_C_COMPILER_ID STREQUAL Clang)
        list(APPEND flags_16 -mevex512)
    endif()
endif()
set_source_files_properties(src/cpu/kernels_8.c PROPERTIES COMPILE_OPTIONS "${flags_8}")
set_source_files_properties(src/cpu/kernels_16.c PROPERTIES COMPILE_OPTIONS "${flags_16}")

add_library(horsemat SHARED $<TARGET_OBJECTS:horsemat_objects>)
add_library(horsemat::horsemat ALIAS horsemat)
target_link_libraries(horsemat PRIVATE ${HORSEMAT_LINKED})
set(public_include $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(horsemat INTERFACE ${public_include})
if(WIN32)
    set_target_properties(horsemat PROPERTIES PREFIX "")
elseif(NOT APPLE)
    target_link_options(horsemat PRIVATE LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map)
endif()

if(HORSEMAT_COMPILER)
    add_subdirectory(compiler)
    set(beside_horsemat $<IF:$<PLATFORM_ID:Windows>,${CMAKE_INSTALL_BINDIR},${CMAKE_INSTALL_LIBDIR}>)
    install(TARGETS horsemat_compiler LIBRARY DESTINATION $<IF:$<BOOL:${SKBUILD}>,horsemat,${beside_horsemat}>)
endif()

if(SKBUILD)
    add_custom_command(
        OUTPUT ${generated}/_ffi.py
        COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/cmake/make_ffi.py
                ${CMAKE_CURRENT_SOURCE_DIR}/include/horsemat.h ${generated}/_ffi.py
        DEPENDS cmake/make_ffi.py include/horsemat.h)
    add_custom_target(horsemat_ffi ALL DEPENDS ${generated}/_ffi.py)
    if(APPLE)
        set_target_properties(horsemat PROPERTIES SUFFIX .so)
    endif()
    install(TARGETS horsemat LIBRARY DESTINATION horsemat RUNTIME DESTINATION horsemat
            ARCHIVE DESTINATION lib EXCLUDE_FROM_ALL COMPONENT import_library)
    install(FILES ${generated}/_ffi.py DESTINATION horsemat)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/schema DESTINATION horsemat)
    include(cmake/Notices.cmake)
else()
    set_target_properties(horsemat PROPERTIES SOVERSION ${abi_version}
                          VERSION ${abi_version}.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    set(libraries horsemat)
    if(NOT WIN32 AND NOT (APPLE AND CMAKE_CROSSCOMPILING)) # it needs the target's `ld -r`
        include(cmake/Static.cmake)
        list(APPEND libraries horsemat_static)
    endif()
    include(cmake/Install.cmake)
endif()

if(HORSEMAT_TESTS)
    add_subdirectory(tests)
    add_subdirectory(fuzz)
endif()
