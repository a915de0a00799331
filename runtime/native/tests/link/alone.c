// A program in plain C, which links the lower level with no C++ runtime.

#include <framewright_native.h>
#include <string.h>

int main(void) {
    FwRequirements needs = {.size = sizeof needs};
    if (fw_requirements(&needs) != FW_OK || needs.api_version != VK_API_VERSION_1_3) return 1;
    FwExecutor* executor;
    if (fw_executor_create(NULL, &executor) != FW_ERROR_INVALID) return 2;
    return strcmp(fw_last_error(), "`device` is null") != 0;
}
