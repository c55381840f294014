# The module behind library(behavior_trees/neural). Without ONNX Runtime it is left out.
# Not every distribution of the runtime has a CMake package, so its files are looked up directly.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
if(NOT ONNXRUNTIME_INCLUDE_DIR OR NOT ONNXRUNTIME_LIBRARY)
  message(STATUS "ONNX Runtime was not found: building without neural leaves")
  return()
endif()

file(GLOB neural_sources CONFIGURE_DEPENDS *.cpp ../swi/neural/*.cpp)
bt_add_foreign_module(behavior_trees_neural ${neural_sources}
  ../swi/prolog/c_interface.cpp ../swi/prolog/predicate.cpp)
target_include_directories(behavior_trees_neural SYSTEM PRIVATE "${ONNXRUNTIME_INCLUDE_DIR}")
target_link_libraries(behavior_trees_neural PRIVATE "${ONNXRUNTIME_LIBRARY}")
