cmake_minimum_required(VERSION 3.18)
project(behavior_trees LANGUAGES CXX)

option(BT_TESTS "Build the C++ tests (needs doctest)" OFF)
option(BT_BENCHMARKS "Build the comparison with BehaviorTree.CPP, if that is installed" OFF)
option(BT_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(BT_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

# The headers and the architecture name come from the SWI-Prolog that will load the module.
# pack_install/1 names itself with -DSWIPL. A cross-compilation cannot run it, so it gives both.
find_program(SWIPL swipl DOC "The SWI-Prolog to build for")
function(swipl_flag flag variable)
  if(DEFINED ${variable})
    return()
  endif()
  execute_process(
    COMMAND "${SWIPL}" -f none --no-packs -g "current_prolog_flag(${flag}, V), write(V)" -t halt
    OUTPUT_VARIABLE value
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Cannot run SWI-Prolog (${SWIPL}). Put swipl on PATH or pass -DSWIPL=FILE.")
  endif()
  set(${variable} "${value}" PARENT_SCOPE)
endfunction()
swipl_flag(home SWIPL_HOME)
swipl_flag(arch SWIPL_ARCH)

set(swipl_header "${SWIPL_HOME}/include/SWI-Prolog.h")
if(NOT EXISTS "${swipl_header}")
  message(FATAL_ERROR "The SWI-Prolog in ${SWIPL_HOME} was installed without its C headers.")
endif()
file(STRINGS "${swipl_header}" version_line REGEX "define[ \t]+PLVERSION[ \t]")
string(REGEX MATCH "[0-9]+" swipl_version "${version_line}")
if(swipl_version LESS 90004)
  message(FATAL_ERROR
    "behavior_trees needs SWI-Prolog 9.0.4 or later, and the one in ${SWIPL_HOME} is older. "
    "Install a newer one from https://www.swi-prolog.org/download/stable")
endif()

set(BT_MODULE_DIR "" CACHE PATH "Where the foreign modules go, if not in lib/<arch>")
if(NOT BT_MODULE_DIR)
  set(BT_MODULE_DIR "${PROJECT_SOURCE_DIR}/lib/${SWIPL_ARCH}")
endif()

# pack_install/1 passes on SWI-Prolog's own build type, which distributions set to "None".
if(NOT CMAKE_BUILD_TYPE MATCHES "^(Debug|RelWithDebInfo)$")
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_CONFIGURATION_TYPES ${CMAKE_BUILD_TYPE} CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(MSVC)
  add_compile_options(/W3 /permissive- /utf-8 /bigobj /MP $<$<BOOL:${BT_WARNINGS_AS_ERRORS}>:/WX>)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${BT_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_compile_options(-fno-plt) # a small tick is mostly calls into libswipl
elseif(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN NOGDI) # SWI-Stream.h includes <windows.h>
endif()
if(MINGW)
  add_link_options(-static) # or the compiler's run-time libraries would have to be on PATH
endif()
if(BT_SANITIZE)
  add_compile_options(
    -fsanitize=${BT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1 -UNDEBUG)
  add_link_options(-fsanitize=${BT_SANITIZE})
endif()

find_package(Threads REQUIRED)

# Most of a build goes on reading the same headers again, so a folder is compiled as one file. Its
# sources must therefore not share a private name.
option(CMAKE_UNITY_BUILD "Compile each folder as one file" ON)
function(bt_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    get_filename_component(folder "${source}" DIRECTORY)
    get_filename_component(group "${folder}" NAME)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
  cpp/engine/*.cpp cpp/logic/*.cpp cpp/trace/*.cpp cpp/verify/*.cpp)
add_library(bt_engine STATIC EXCLUDE_FROM_ALL ${engine_sources})
bt_group_by_folder(bt_engine ${engine_sources})
target_include_directories(bt_engine PUBLIC cpp)
target_link_libraries(bt_engine PUBLIC Threads::Threads)

# pack_install/1 runs make on one core, so there the default target is a second, parallel make.
if(DEFINED ENV{SWIPL_PACK_VERSION} AND CMAKE_GENERATOR MATCHES "Makefiles")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  add_custom_target(bt_modules)
  add_custom_target(bt_modules_in_parallel ALL
    COMMAND "${CMAKE_COMMAND}" --build . --target bt_modules --parallel ${cores})
else()
  add_custom_target(bt_modules ALL)
endif()

# A foreign module takes the PL_* functions from the process that loads it. Only Windows wants to
# be told which library has them.
if(WIN32)
  find_library(SWIPL_LIBRARY NAMES libswipl.dll.a libswipl.lib swipl
    HINTS "${SWIPL_HOME}/bin" "${SWIPL_HOME}/lib" REQUIRED)
endif()
function(bt_add_foreign_module name)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${ARGN})
  bt_group_by_folder(${name} ${ARGN})
  add_dependencies(bt_modules ${name})
  target_include_directories(${name} SYSTEM PRIVATE "${SWIPL_HOME}/include")
  target_link_libraries(${name} PRIVATE bt_engine)
  if(WIN32)
    target_link_libraries(${name} PRIVATE "${SWIPL_LIBRARY}")
  elseif(APPLE)
    target_link_options(${name} PRIVATE "LINKER:-undefined,dynamic_lookup")
  endif()
  # Given a plain directory, Visual Studio and Xcode would add the name of the configuration.
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY "$<1:${BT_MODULE_DIR}>")
endfunction()

file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS cpp/swi/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpp/swi/neural/[^/]*$")
bt_add_foreign_module(behavior_trees ${binding_sources})

if(BT_TESTS)
  find_package(doctest REQUIRED)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(bt_tests ${test_sources})
  bt_group_by_folder(bt_tests ${test_sources})
  target_compile_options(bt_tests PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>) # they are slow to optimise
  target_link_libraries(bt_tests PRIVATE bt_engine doctest::doctest)
  enable_testing()
  add_test(NAME cpp COMMAND bt_tests)
endif()

if(BT_BENCHMARKS)
  add_executable(meadow tests/benchmarks/meadow.cpp)
  target_include_directories(meadow PRIVATE cpp)
  find_package(behaviortree_cpp QUIET)
  if(behaviortree_cpp_FOUND)
    add_executable(btcpp_scripts tests/benchmarks/btcpp_scripts.cpp)
    target_link_libraries(btcpp_scripts PRIVATE BT::behaviortree_cpp)
  endif()
endif()

add_subdirectory(cpp/neural)
