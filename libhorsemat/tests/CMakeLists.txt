set(without_vulkan "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0;VK_ICD_FILENAMES=none")
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
if(WIN32)
    list(APPEND tests windows/test_windows.c windows/test_d3d12.c)
    # A program gets 1 MB of stack from Microsoft's linker, and 2 MB from MinGW's.
    add_link_options(LINKER:--stack,1048576)
elseif(APPLE)
    set_source_files_properties(${tests} PROPERTIES COMPILE_DEFINITIONS _DARWIN_C_SOURCE) # for mkdtemp
    set_source_files_properties(test_unlocked.c PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations) # sem_init
endif()
foreach(file ${tests})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_compile_options(${name} PRIVATE ${HORSEMAT_WARNINGS})
    target_compile_definitions(${name} PRIVATE PRESETS="${PROJECT_SOURCE_DIR}/python/horsemat/_presets")
    target_link_libraries(${name} horsemat_objects)
    if(NOT name STREQUAL test_out_of_memory)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${without_vulkan}")
    endif()
endforeach()
# This one is slow, so its parts run side by side, and first.
foreach(part driver engine hollow cpu bake loading)
    add_test(NAME test_out_of_memory_${part} COMMAND test_out_of_memory ${part})
    set_tests_properties(test_out_of_memory_${part} PROPERTIES ENVIRONMENT "${without_vulkan}" COST 100)
endforeach()
set_tests_properties(test_out_of_memory_engine PROPERTIES COST 200)
target_compile_options(test_kernels PRIVATE -Wno-psabi -ffp-contract=off)

# Vulkan's drivers and layers are unloaded with their own memory still held, which cannot be told from a leak. So the
# other tests load none, and this one counts our allocations itself.
add_test(NAME test_unlocked_vulkan COMMAND test_unlocked vulkan)
set_tests_properties(test_vulkan test_vulkan_memory test_unlocked_vulkan PROPERTIES ENVIRONMENT
                     "ASAN_OPTIONS=detect_leaks=0;LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/libhorsemat")
if(WIN32)
    set_tests_properties(test_d3d12 PROPERTIES ENVIRONMENT "") # under Wine it runs on Vulkan
    # Under Wine the layers are Linux's, and do not see the variables that a Windows program sets for itself.
    set_property(TEST test_vulkan APPEND PROPERTY ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
                 VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
endif()

# For the warnings and the linter. The Python tests build the examples against the installed package, and run them.
file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
if(WIN32 OR CMAKE_CROSSCOMPILING)
    list(FILTER examples EXCLUDE REGEX "/embedded\\.c$") # it needs GLFW
endif()
add_library(examples OBJECT ${examples})
target_compile_options(examples PRIVATE ${HORSEMAT_WARNINGS})
target_link_libraries(examples horsemat)

add_executable(draw_presets draw_presets.c)
target_compile_options(draw_presets PRIVATE ${HORSEMAT_WARNINGS})
target_link_libraries(draw_presets horsemat)

# It sees only the header that it was written against, and runs on today's shared library.
add_executable(client_1_0 release_1_0/client.c)
target_compile_options(client_1_0 PRIVATE ${HORSEMAT_WARNINGS})
target_link_libraries(client_1_0 horsemat)
add_test(NAME client_1_0 COMMAND client_1_0 ${PROJECT_SOURCE_DIR}/tests/release_1_0 ${CMAKE_CURRENT_BINARY_DIR}/client.png)
set_tests_properties(client_1_0 PROPERTIES ENVIRONMENT "${without_vulkan}")
