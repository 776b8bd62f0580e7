cmake_minimum_required(VERSION 3.22)
project(own_code LANGUAGES CXX)

find_package(umgate 0.1 REQUIRED)
umgate_add_scenarios(SOURCES scenarios.cpp benchmarks.cpp)
