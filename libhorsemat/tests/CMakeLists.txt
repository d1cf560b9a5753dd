file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(file ${tests})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_compile_options(${name} PRIVATE ${HORSEMAT_WARNINGS})
    target_compile_definitions(${name} PRIVATE PRESETS="${PROJECT_SOURCE_DIR}/python/horsemat/_presets")
    target_link_libraries(${name} horsemat_objects)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
                         "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0;VK_ICD_FILENAMES=none")
endforeach()

# Vulkan's drivers and layers are unloaded with their own memory still held, which cannot be told from a leak. So the
# other tests load none, and this one counts our allocations itself.
set_tests_properties(test_vulkan PROPERTIES ENVIRONMENT
                     "ASAN_OPTIONS=detect_leaks=0;LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/libhorsemat")

# For the warnings and the linter. The Python tests build the examples against the installed package, and run them.
file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
add_library(examples OBJECT ${examples})
target_compile_options(examples PRIVATE ${HORSEMAT_WARNINGS})
target_link_libraries(examples horsemat)
