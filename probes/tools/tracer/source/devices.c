// Describes the GPUs by the numbers that kernels carry. These queries make no context.
#include "tracer.h"

#include <dlfcn.h>

// False until the driver has finished starting.
bool describe_devices(void) {
  static void *driver;
  if (!driver && !(driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))) return true;
  CUresult (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
  CUresult (*get_name)(char *, int, CUdevice) = dlsym(driver, "cuDeviceGetName");
  // The second version tells MIG slices apart.
  CUresult (*get_uuid)(CUuuid *, CUdevice) = dlsym(driver, "cuDeviceGetUuid_v2");
  CUresult (*get_memory)(size_t *, CUdevice) = dlsym(driver, "cuDeviceTotalMem_v2");
  CUresult (*get)(int *, CUdevice_attribute, CUdevice) = dlsym(driver, "cuDeviceGetAttribute");
  if (!get_count || !get_name || !get_uuid || !get_memory || !get) return true;
  int count = 0;
  if (get_count(&count) != CUDA_SUCCESS) return false;
  for (int device = 0; device < count; device++) {
    char name[256] = "";
    union { CUuuid uuid; uint64_t halves[2]; } id = {0};
    size_t memory_bytes = 0;
    int processors = 0, major = 0, minor = 0;
    get_name(name, sizeof name - 1, device);
    get_uuid(&id.uuid, device);
    get_memory(&memory_bytes, device);
    get(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    get(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    get(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    output_lock();
    output_add((struct record){
        .kind = DEVICE, .detail = 10 * major + minor, .device = device, .name = output_name(name),
        .lane = processors, .start = id.halves[0], .end = id.halves[1], .first = memory_bytes});
    output_unlock();
  }
  return true;
}
