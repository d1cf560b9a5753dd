# A wheel carries other projects' code, so it carries their licences too: those of the very versions that it was built
# with, as the system's packages give them. NOTICES.md is the summary.
set(patterns libcjson-dev libcglm-dev libstb-dev libjpeg*turbo* libdeflate-dev libtinyexr-dev libxxhash-dev libzstd-dev
             glslang-dev spirv-tools libspirv-cross-c-shared-dev)
list(TRANSFORM patterns REPLACE ".+" "/usr/share/doc/\\0/copyright")
file(GLOB notices ${patterns})
foreach(notice ${notices})
    file(REAL_PATH ${notice} text)
    string(REGEX REPLACE "^/usr/share/doc/(.*)/copyright$" "\\1.txt" name ${notice})
    install(FILES ${text} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name})
endforeach()

# Where RPM keeps them.
set(patterns cjson cglm* stb* libjpeg-turbo libdeflate tinyexr xxhash* libzstd glslang spirv-*)
list(TRANSFORM patterns PREPEND /usr/share/licenses/)
file(GLOB folders ${patterns})
install(DIRECTORY ${folders} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
