# UMGATE_FAST_BUILD and UMGATE_NATIVE_BUILD, which scripts/run sets.

# umgate_optimise_less(<target> <level>)
# -Og compiles about as fast as -O0 does, and suits code that only reads, judges and reports. -O1
# suits code that calls CUDA while a clock runs. Loops that are themselves timed keep -O3, through
# umgate_always_optimise.
function(umgate_optimise_less target level)
  if(UMGATE_FAST_BUILD)
    # GCC otherwise collects its garbage often, which costs a large unit a tenth of its time.
    target_compile_options(${target} PRIVATE ${level}
      "$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>")
  endif()
endfunction()

# Narrows CMAKE_CUDA_ARCHITECTURES to the GPUs of this machine. CMake's own "native" needs version
# 3.24, and fails where there is no GPU or the Toolkit does not know it.
function(umgate_narrow_architectures)
  find_program(UMGATE_NVIDIA_SMI nvidia-smi)
  if(NOT UMGATE_NVIDIA_SMI)
    if(NOT EXISTS /proc/driver/nvidia AND NOT EXISTS /dev/dxg)
      # With no driver, PTX for the oldest generation will do: any later GPU can run it.
      list(GET CMAKE_CUDA_ARCHITECTURES 0 oldest)
      string(REGEX MATCH "^[0-9]+" oldest "${oldest}")
      set(CMAKE_CUDA_ARCHITECTURES ${oldest} PARENT_SCOPE)
    endif()
    return()
  endif()

  execute_process(COMMAND "${UMGATE_NVIDIA_SMI}" --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE status ERROR_QUIET TIMEOUT 20)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
  string(REPLACE "." "" capabilities "${capabilities}")
  string(REGEX MATCHALL "[^\n]+" present "${capabilities}")
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  set(unknown ${present})
  list(REMOVE_ITEM unknown ${known})
  if(status EQUAL 0 AND present AND NOT unknown)
    list(REMOVE_DUPLICATES present)
    set(CMAKE_CUDA_ARCHITECTURES ${present} PARENT_SCOPE)
  endif()
endfunction()
