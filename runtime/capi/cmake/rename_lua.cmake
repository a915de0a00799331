# Copies cargo's static library for MinGW so that a host can link its own Lua or LuaJIT beside it:
#
#   cmake -DFROM=cargo.a -DTO=renamed.a -DAR=ar -DNM=nm -DOBJCOPY=objcopy -P rename_lua.cmake
#
# MinGW's linker cannot join the members into one object, as seal.cmake does. So Luau's C functions stay visible, under
# other names.
cmake_minimum_required(VERSION 3.20)

execute_process(COMMAND "${NM}" --extern-only --defined-only "${FROM}" OUTPUT_VARIABLE symbols ERROR_QUIET
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " lua[A-Za-z0-9_]*" names "${symbols}")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "^ (.+)$" "\\1 framewright_\\1\n")
file(WRITE "${TO}.names" ${names})

# rustup's standard library brings its debug information as members of their own, which objcopy refuses.
execute_process(COMMAND "${AR}" t "${FROM}" OUTPUT_VARIABLE members COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\r\n]+\\.dwo" debug_members "${members}")
configure_file("${FROM}" "${TO}" COPYONLY)
execute_process(COMMAND "${AR}" d "${TO}" ${debug_members} ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${OBJCOPY}" "--redefine-syms=${TO}.names" "${TO}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${TO}.names")
