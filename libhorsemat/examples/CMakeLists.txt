# Builds the examples against an installed horsemat, as your own project would.
cmake_minimum_required(VERSION 3.20)
project(horsemat_examples C)

find_package(horsemat REQUIRED)

add_executable(thumbnail thumbnail.c)
target_link_libraries(thumbnail horsemat::horsemat)

add_executable(thumbnail_static thumbnail.c)
target_link_libraries(thumbnail_static horsemat::static)
