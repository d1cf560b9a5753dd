# Builds the examples against an installed horsemat, as your own project would.
cmake_minimum_required(VERSION 3.20)
project(horsemat_examples C)

find_package(horsemat REQUIRED)

add_executable(thumbnail thumbnail.c)
target_link_libraries(thumbnail horsemat::horsemat)

if(TARGET horsemat::static) # Windows has no static library
    add_executable(thumbnail_static thumbnail.c)
    target_link_libraries(thumbnail_static horsemat::static)
endif()

add_executable(crowd crowd.c)
target_link_libraries(crowd horsemat::horsemat)

find_package(glfw3 QUIET)
find_package(OpenGL QUIET)
if(glfw3_FOUND AND OpenGL_FOUND)
    add_executable(embedded embedded.c)
    target_link_libraries(embedded horsemat::horsemat glfw OpenGL::GL m)
endif()
