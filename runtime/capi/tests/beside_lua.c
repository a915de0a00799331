// A host that has Lua 5.4 of its own, whose functions have the same names as Luau's. `./x hosts` builds and runs it.

#include <framewright.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static void keep(void *printed, const char *line) {
  snprintf(printed, 64, "%s", line);
}

int main(void) {
  // The caught error shows that Luau's exceptions still unwind.
  const char *feature = "return { render = function() print(_VERSION, (pcall(error))) end }";
  char printed[64] = "";
  FwRenderer *renderer = NULL;
  FwRendererDesc desc = {.size = sizeof desc, .on_print = keep, .user = printed};
  FwFrame frame = {.size = sizeof frame};
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  if (fw_renderer_create(&desc, &renderer) ||
      fw_insert_file(renderer, "F.renderFeature/init.luau", feature, strlen(feature)) ||
      fw_feature_create(renderer, "F", NULL, NULL) || fw_begin_frame(renderer, &frame) ||
      fw_renderer_destroy(renderer) || luaL_dostring(lua, "return _VERSION")) {
    fprintf(stderr, "%s\n", fw_last_error());
    return 1;
  }
  printf("%s beside %s\n", printed, lua_tostring(lua, -1));
  int wrong = strcmp(printed, "Luau\tfalse") || strcmp(lua_tostring(lua, -1), "Lua 5.4");
  lua_close(lua);
  return wrong;
}
