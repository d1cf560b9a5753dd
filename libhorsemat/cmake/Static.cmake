# The archive holds a single object file whose internal symbols are local, so that they cannot clash with the host's.
if(APPLE)
    set(localize "")
else()
    set(localize COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=hm_* ${generated}/horsemat.o)
endif()
add_custom_command(
    OUTPUT ${generated}/horsemat.o
    COMMAND ${CMAKE_LINKER} -r -o ${generated}/horsemat.o $<TARGET_OBJECTS:horsemat_objects>
    ${localize}
    DEPENDS horsemat_objects $<TARGET_OBJECTS:horsemat_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(horsemat_static STATIC ${generated}/horsemat.o)
add_library(horsemat::static ALIAS horsemat_static)
set_target_properties(horsemat_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME horsemat EXPORT_NAME static)
target_link_libraries(horsemat_static INTERFACE ${HORSEMAT_LINKED})
target_include_directories(horsemat_static INTERFACE ${public_include})
