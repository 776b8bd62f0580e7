# The public headers.
add_library(umgate_api INTERFACE)
target_include_directories(umgate_api INTERFACE
                           "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(umgate_api INTERFACE CUDA::toolkit)
target_compile_features(umgate_api INTERFACE cxx_std_17)

# Each folder is one target, and can include only the folders that it links. README.md
# says what each one is for.
umgate_add_folder(support USES Boost::headers toml11::toml11)
umgate_add_folder(model LINKS support)
umgate_add_folder(results LINKS model USES nlohmann_json::nlohmann_json Threads::Threads)
umgate_add_folder(thresholds LINKS model USES nlohmann_json::nlohmann_json)
umgate_add_folder(judge LINKS results thresholds)
umgate_add_folder(report LINKS judge USES Boost::headers nlohmann_json::nlohmann_json)
umgate_add_folder(publish LINKS report USES Boost::headers nlohmann_json::nlohmann_json)
umgate_add_folder(cuda TIMED LINKS model EXCEPT "/platform[a-z_]*\\.cpp$")
umgate_add_folder(measure TIMED LINKS cuda USES benchmark::benchmark)
umgate_add_folder(runner LINKS report measure)
umgate_add_folder(cli LINKS publish runner USES Boost::program_options
                  EXCEPT "/main\\.cpp$")
target_include_directories(umgate_cuda_headers INTERFACE ../kernels)
# The host's loops over buffers are what some arms time.
umgate_always_optimise(cuda/buffer.cpp cuda/platform_memory.cpp)

# Every folder in one archive: all but the scenarios, main, and what the simulator stands in for.
get_property(folder_objects DIRECTORY PROPERTY UMGATE_FOLDER_OBJECTS)
add_library(umgate_core STATIC ${folder_objects})
target_link_libraries(umgate_core PRIVATE benchmark::benchmark Boost::program_options fmt::fmt
                      Threads::Threads)

# Objects, since nothing refers to a scenario and a linker would leave it in an archive.
file(GLOB scenario_sources CONFIGURE_DEPENDS scenarios/*.cpp)
add_library(umgate_scenarios OBJECT ${scenario_sources})
target_link_libraries(umgate_scenarios PRIVATE umgate_api)
# The files are tiny, so parsing their common headers once saves most of the time.
set_target_properties(umgate_scenarios PROPERTIES UNITY_BUILD ON)
umgate_optimise_less(umgate_scenarios -O1)

add_library(umgate_hardware STATIC cuda/platform.cpp cuda/platform_memory.cpp)
target_link_libraries(umgate_hardware PRIVATE "$<BUILD_INTERFACE:umgate_cuda_headers>" umgate_kernels
                      CUDA::cudart_static ${CMAKE_DL_LIBS})

umgate_add_program(umgate umgate::hardware)
umgate_add_program(umgate-sim umgate::simulator)

foreach(target umgate_core umgate_scenarios umgate_hardware umgate umgate-sim)
  umgate_set_flags(${target})
endforeach()
foreach(name api core scenarios hardware)
  umgate_export(${name})
endforeach()
