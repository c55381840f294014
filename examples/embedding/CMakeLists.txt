cmake_minimum_required(VERSION 3.16)
project(robot LANGUAGES CXX)

find_package(SWIPL REQUIRED)

add_executable(robot robot.cpp)
target_compile_features(robot PRIVATE cxx_std_17)
target_link_libraries(robot PRIVATE swipl::libswipl)
