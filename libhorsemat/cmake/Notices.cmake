# A wheel bundles other projects' code, so it includes the licences of the builds that it was made from.
# Each is looked up in the prefix where that library's header was found. NOTICES.md is the summary.
set(licenses ${SKBUILD_METADATA_DIR}/licenses)
set(prefixes "")
foreach(name ${HORSEMAT_FOUND})
    string(REGEX REPLACE "/include(/.*)?$" "" prefix ${${name}_INCLUDE_DIR})
    list(APPEND prefixes ${prefix})
endforeach()
list(REMOVE_DUPLICATES prefixes)

set(debian_packages libcjson-dev libcglm-dev libstb-dev libjpeg*turbo* libdeflate-dev libtinyexr-dev libxxhash-dev
                    libzstd-dev glslang-dev spirv-tools libspirv-cross-c-shared-dev)
set(rpm_packages cjson cglm* stb* libjpeg-turbo libdeflate tinyexr xxhash* libzstd glslang spirv-*)

foreach(prefix ${prefixes})
    # vcpkg's layout, which tools/platforms follows, has only what this build needs.
    set(patterns ${debian_packages})
    list(TRANSFORM patterns REPLACE ".+" "${prefix}/share/doc/\\0/copyright")
    if(NOT prefix STREQUAL /usr)
        list(APPEND patterns ${prefix}/share/*/copyright)
    endif()
    file(GLOB notices ${patterns})
    foreach(notice ${notices})
        file(REAL_PATH ${notice} text)
        string(REGEX REPLACE "^.*/([^/]*)/copyright$" "\\1.txt" name ${notice})
        install(FILES ${text} DESTINATION ${licenses} RENAME ${name})
    endforeach()

    list(TRANSFORM rpm_packages PREPEND ${prefix}/share/licenses/ OUTPUT_VARIABLE patterns)
    file(GLOB folders ${patterns})
    install(DIRECTORY ${folders} DESTINATION ${licenses})
endforeach()
