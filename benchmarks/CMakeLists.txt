umgate_add_program(umgate-slowdown umgate::hardware slowdown.cpp)
umgate_set_flags(umgate-slowdown)

add_executable(umgate-replay replay.cpp recorded_host.cpp)
umgate_set_flags(umgate-replay)
target_compile_definitions(umgate-replay PRIVATE
                           "SHIPPED_THRESHOLDS=\"${PROJECT_SOURCE_DIR}/thresholds\"")
target_link_libraries(umgate-replay PRIVATE umgate_judge_headers umgate::core umgate::scenarios
                      umgate::simulator nlohmann_json::nlohmann_json)

add_executable(umgate-plain-benchmarks plain_benchmarks.cpp)
umgate_set_flags(umgate-plain-benchmarks)
target_link_libraries(umgate-plain-benchmarks PRIVATE benchmark::benchmark)
