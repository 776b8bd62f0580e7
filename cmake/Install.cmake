# A tree that can be moved to any machine with a driver and CTest, and the CMake package in it.

include(CMakePackageConfigHelpers)

# scripts/run builds only the program that the gate needs.
install(CODE "if(NOT EXISTS [==[$<TARGET_FILE:umgate-sim>]==])
                execute_process(COMMAND [==[${CMAKE_COMMAND}]==] --build [==[${PROJECT_BINARY_DIR}]==]
                                        --target umgate-sim --config \"\${CMAKE_INSTALL_CONFIG_NAME}\")
              endif()")

set(rpath "$ORIGIN/../lib/umgate")
foreach(target umgate umgate-sim)
  # Built with the installed path in front, so that it fits when the rest is cut off below. CMake's
  # own padding is empty entries, which make the loader search the working directory.
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${rpath}" BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  # RPATH, unlike RUNPATH, also serves the libraries that those libraries need.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin)
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/${target}\"
                     NEW_RPATH [[${rpath}]])")
endforeach()
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/umgate
        PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread)\\.so.*)$")
install(PROGRAMS cmake/installed/umgate-ctest DESTINATION bin)
install(DIRECTORY thresholds DESTINATION share/umgate)
install(DIRECTORY ci DESTINATION share/umgate USE_SOURCE_PERMISSIONS OPTIONAL
        PATTERN __pycache__ EXCLUDE)

set(generated "${PROJECT_BINARY_DIR}/installed")
_umgate_program(program)
cmake_path(GET program FILENAME program_name)
foreach(file CTestTestfile.cmake CTestCustom.cmake UmgateLibraries.cmake)
  configure_file(cmake/installed/${file}.in "${generated}/${file}" @ONLY)
endforeach()
install(FILES "${generated}/CTestTestfile.cmake" "${generated}/CTestCustom.cmake" DESTINATION .)

install(DIRECTORY bench/include/ DESTINATION include)
install(TARGETS umgate_api umgate_core umgate_scenarios umgate_hardware umgate_kernels
                umgate_simulator
        EXPORT umgateTargets ARCHIVE DESTINATION lib/umgate OBJECTS DESTINATION lib/umgate
        INCLUDES DESTINATION include)
install(EXPORT umgateTargets NAMESPACE umgate:: DESTINATION lib/cmake/umgate)
write_basic_package_version_file("${generated}/umgateConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY cmake/package/ DESTINATION lib/cmake/umgate)
install(FILES cmake/installed/umgateConfig.cmake "${generated}/umgateConfigVersion.cmake"
              "${generated}/UmgateLibraries.cmake" bench/cli/main.cpp
        DESTINATION lib/cmake/umgate)
