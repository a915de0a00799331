# Copies cargo's static library so that it exports only the headers' functions:
#
#   cmake -DFROM=cargo.a -DTO=sealed.a [-DHEADERS=a.h -DLINKER=ld -DOBJCOPY=objcopy -DAR=ar] -P seal.cmake
#
# Cargo's archive exports all of Luau, whose `lua_*` names are also Lua's and LuaJIT's, and all of Rust's runtime. Its
# members need those names to find each other, so they are linked into one object before the names are made local.
cmake_minimum_required(VERSION 3.20)

foreach(tool IN ITEMS LINKER:ld OBJCOPY:objcopy AR:ar)
  string(REPLACE ":" ";" tool "${tool}")
  list(POP_FRONT tool variable)
  if(NOT ${variable})
    set(${variable} "${tool}")
  endif()
endforeach()

if(NOT HEADERS)
  file(GLOB HEADERS "${CMAKE_CURRENT_LIST_DIR}/../../*/include/framewright*.h")
endif()
set(functions)
foreach(header IN LISTS HEADERS)
  file(STRINGS "${header}" lines REGEX "^[A-Za-z].*fw_[a-z_]+\\(")
  string(REGEX MATCHALL "fw_[a-z_]+" found "${lines}")
  list(APPEND functions ${found})
endforeach()
list(TRANSFORM functions PREPEND "--undefined=" OUTPUT_VARIABLE wanted)
list(TRANSFORM functions PREPEND "--keep-global-symbol=" OUTPUT_VARIABLE kept)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Left in their groups, C++'s inline functions would be dropped in favour of a host's, which local names cannot reach.
# Collecting sections drops naga from the lower level, where cargo has built one compiler for both libraries.
run("${LINKER}" --relocatable --gc-sections --force-group-allocation ${wanted} "${FROM}" -o "${TO}.o")
# The static variables of inline functions are "unique" symbols, which can be made local only once they are weak.
run("${OBJCOPY}" --wildcard "--weaken-symbol=_Z*" --remove-section=.llvmbc --remove-section=.llvmcmd "${TO}.o")
run("${OBJCOPY}" ${kept} "${TO}.o")
file(REMOVE "${TO}")
run("${AR}" rcs "${TO}" "${TO}.o")
file(REMOVE "${TO}.o")
