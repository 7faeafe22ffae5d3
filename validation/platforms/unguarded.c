/* Stands in for the Vulkan loader, whose path is LOADER, and makes devices without robust buffer access. wgpu always
 * asks for that, and the validation layers then do not look for stray reads and writes. */
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkCreateDevice create_device;

static VkResult create_unguarded(VkPhysicalDevice adapter, const VkDeviceCreateInfo *wanted,
                                 const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo info = *wanted;
    VkPhysicalDeviceFeatures features = *wanted->pEnabledFeatures;
    features.robustBufferAccess = VK_FALSE;
    info.pEnabledFeatures = &features;
    for (VkBaseOutStructure *next = (void *)info.pNext; next; next = next->pNext)
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)
            ((VkPhysicalDeviceRobustness2FeaturesEXT *)next)->robustBufferAccess2 = VK_FALSE;
    return create_device(adapter, &info, allocator, device);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr find = dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    if (strcmp(name, "vkCreateDevice") != 0) return find(instance, name);
    create_device = (PFN_vkCreateDevice)find(instance, name);
    return (PFN_vkVoidFunction)create_unguarded;
}
