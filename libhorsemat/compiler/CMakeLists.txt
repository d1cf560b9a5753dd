# libhorsemat opens this by name, when it first compiles or checks a shader.
set(kind MODULE)
if(APPLE)
    set(kind SHARED) # which loads as well as a bundle, and which cross linkers can make
endif()
add_library(horsemat_compiler ${kind} compiler.c cross.c)
set_target_properties(horsemat_compiler PROPERTIES C_VISIBILITY_PRESET hidden SUFFIX .so
                                                   LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_include_directories(horsemat_compiler PRIVATE ../include ../src)
target_compile_options(horsemat_compiler PRIVATE ${HORSEMAT_WARNINGS})

# How glslang is split into archives depends on its version, so this takes those that there are.
set(glslang_parts "")
foreach(part glslang-default-resource-limits SPIRV glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler
             SPIRV-Tools-opt SPIRV-Tools)
    find_library(glslang_${part}_LIBRARY ${part})
    if(glslang_${part}_LIBRARY)
        list(APPEND glslang_parts ${glslang_${part}_LIBRARY})
    endif()
endforeach()
target_link_libraries(horsemat_compiler PRIVATE horsemat_dependencies ${glslang_parts} ${HORSEMAT_COMPILER_LINKED}
                                                ${HORSEMAT_CXX_RUNTIME} $<$<NOT:$<PLATFORM_ID:Windows>>:m> Threads::Threads)
if(WIN32)
    set_target_properties(horsemat_compiler PROPERTIES PREFIX "" SUFFIX .dll)
    target_compile_definitions(horsemat_compiler PRIVATE HM_BUILD_SHARED)
elseif(NOT APPLE)
    target_link_options(horsemat_compiler PRIVATE LINKER:--no-undefined LINKER:--gc-sections
                        LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/../cmake/exports.map)
endif()
