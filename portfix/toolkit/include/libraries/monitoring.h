// NVML's common queries. HIP describes the devices, in its own order, and the amdgpu driver's files give the readings.
#pragma once
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include "properties.h"

#ifndef PORTFIX_PCI_DEVICES
#define PORTFIX_PCI_DEVICES "/sys/bus/pci/devices"
#endif

// How often nvmlInit has been called without an nvmlShutdown, in the whole program.
__attribute__((weak, visibility("default"))) int portfix_nvml_users;

// A handle is a device's index plus one.
static inline int portfix_nvml_index(nvmlDevice_t device) { return (int)(intptr_t)device - 1; }

static inline nvmlReturn_t portfix_nvml_status(hipError_t status) {
  return status == hipSuccess ? NVML_SUCCESS : NVML_ERROR_UNKNOWN;
}

static inline unsigned portfix_nvml_count(void) {
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
}

static inline nvmlReturn_t portfix_nvml_check(const void* result) {
  if (!__atomic_load_n(&portfix_nvml_users, __ATOMIC_RELAXED)) return NVML_ERROR_UNINITIALIZED;
  return result ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

static inline nvmlReturn_t portfix_nvml_check_device(nvmlDevice_t device, const void* result) {
  const nvmlReturn_t status = portfix_nvml_check(result);
  if (status != NVML_SUCCESS) return status;
  return (unsigned)portfix_nvml_index(device) < portfix_nvml_count() ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

#define PORTFIX_NVML_TRY(call)                                 \
  do {                                                         \
    const nvmlReturn_t portfix_status = (call);                \
    if (portfix_status != NVML_SUCCESS) return portfix_status; \
  } while (0)

static inline nvmlReturn_t portfix_nvml_text(char* result, unsigned size, const char* text) {
  PORTFIX_NVML_TRY(portfix_nvml_check(result));
  if (strlen(text) >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  strcpy(result, text);
  return NVML_SUCCESS;
}

static inline const char* nvmlErrorString(nvmlReturn_t status) {
  if (status == NVML_SUCCESS) return "Success";
  if (status == NVML_ERROR_UNINITIALIZED) return "Uninitialized";
  if (status == NVML_ERROR_INVALID_ARGUMENT) return "Invalid Argument";
  if (status == NVML_ERROR_NOT_SUPPORTED) return "Not Supported";
  if (status == NVML_ERROR_NO_PERMISSION) return "Insufficient Permissions";
  if (status == NVML_ERROR_NOT_FOUND) return "Not Found";
  if (status == NVML_ERROR_INSUFFICIENT_SIZE) return "Insufficient Size";
  if (status == NVML_ERROR_DRIVER_NOT_LOADED) return "Driver Not Loaded";
  return "Unknown Error";
}

// The system.

static inline nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
  if (!portfix_nvml_count() && !(flags & NVML_INIT_FLAG_NO_GPUS)) return NVML_ERROR_DRIVER_NOT_LOADED;
  __atomic_add_fetch(&portfix_nvml_users, 1, __ATOMIC_RELAXED);
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlInit(void) { return nvmlInitWithFlags(0); }

static inline nvmlReturn_t nvmlShutdown(void) {
  PORTFIX_NVML_TRY(portfix_nvml_check(&portfix_nvml_users));
  __atomic_sub_fetch(&portfix_nvml_users, 1, __ATOMIC_RELAXED);
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  return portfix_version(version) == hipSuccess ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

static inline nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return nvmlSystemGetCudaDriverVersion(version);
}

// One that is new enough for the CUDA that the toolkit claims to be, since programs compare it with NVIDIA's numbers.
static inline const char* portfix_nvml_driver(void) {
  if (PORTFIX_CUDA_MAJOR < 12) return "520.00.00";
  if (PORTFIX_CUDA_VERSION_NUMBER <= 12040) return "550.00.00";
  return "580.00.00";
}

static inline nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned size) {
  return portfix_nvml_text(version, size, portfix_nvml_driver());
}

static inline nvmlReturn_t nvmlSystemGetNVMLVersion(char* version, unsigned size) {
  char text[32];
  snprintf(text, sizeof text, "%d.%s", PORTFIX_CUDA_MAJOR, portfix_nvml_driver());
  return portfix_nvml_text(version, size, text);
}

// What a device is.

static inline nvmlReturn_t nvmlDeviceGetCount(unsigned* count) {
  PORTFIX_NVML_TRY(portfix_nvml_check(count));
  *count = portfix_nvml_count();
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  const nvmlDevice_t found = (nvmlDevice_t)((intptr_t)index + 1);
  PORTFIX_NVML_TRY(portfix_nvml_check_device(found, device));
  *device = found;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, index));
  *index = portfix_nvml_index(device);
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned size) {
  char text[256];
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, name));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipDeviceGetName(text, sizeof text, portfix_nvml_index(device))));
  return portfix_nvml_text(name, size, text);
}

static inline nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned size) {
  hipUUID found;
  char text[NVML_DEVICE_UUID_BUFFER_SIZE] = "GPU";
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, uuid));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipDeviceGetUuid(&found, portfix_nvml_index(device))));
  for (int at = 0; at < 16; ++at) {
    const int begins_a_group = at == 0 || at == 4 || at == 6 || at == 8 || at == 10;
    sprintf(text + strlen(text), "%s%02x", begins_a_group ? "-" : "", (unsigned char)found.bytes[at]);
  }
  return portfix_nvml_text(uuid, size, text);
}

static inline nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  PORTFIX_NVML_TRY(portfix_nvml_check(uuid));
  for (unsigned index = 0; index < portfix_nvml_count(); ++index) {
    char own[NVML_DEVICE_UUID_BUFFER_SIZE];
    PORTFIX_NVML_TRY(nvmlDeviceGetHandleByIndex(index, device));
    PORTFIX_NVML_TRY(nvmlDeviceGetUUID(*device, own, sizeof own));
    if (strcmp(own, uuid) == 0) return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

// A number in a file of the device's folder. The name may have a `*`.
static inline nvmlReturn_t portfix_nvml_read(nvmlDevice_t device, const char* name, unsigned divisor,
                                             unsigned* result) {
  char place[32], pattern[sizeof PORTFIX_PCI_DEVICES + 128];
  glob_t paths;
  long long number = -1;
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, result));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipDeviceGetPCIBusId(place, sizeof place, portfix_nvml_index(device))));
  snprintf(pattern, sizeof pattern, "%s/%s/%s", PORTFIX_PCI_DEVICES, place, name);
  FILE* file = glob(pattern, 0, NULL, &paths) == 0 ? fopen(paths.gl_pathv[0], "r") : NULL;
  globfree(&paths);
  if (!file) return NVML_ERROR_NOT_SUPPORTED;
  const int is_read = fscanf(file, "%lli", &number) == 1 && number >= 0;
  fclose(file);
  if (!is_read) return NVML_ERROR_NOT_SUPPORTED;
  *result = (unsigned)(number / divisor);
  return NVML_SUCCESS;
}

// As NVML packs them: the product above the vendor. Each is 0 if it is not known.
static inline unsigned portfix_nvml_pci_id(nvmlDevice_t device, const char* product_file, const char* vendor_file) {
  unsigned product = 0, vendor = 0;
  portfix_nvml_read(device, product_file, 1, &product);
  portfix_nvml_read(device, vendor_file, 1, &vendor);
  return product << 16 | vendor;
}

static inline nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  char place[32];
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, pci));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipDeviceGetPCIBusId(place, sizeof place, portfix_nvml_index(device))));
  if (sscanf(place, "%x:%x:%x", &pci->domain, &pci->bus, &pci->device) != 3) return NVML_ERROR_UNKNOWN;
  snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, NVML_DEVICE_PCI_BUS_ID_FMT_ARGS(pci));
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, pci->domain & 0xffff,
           pci->bus & 0xff, pci->device & 0xff);
  pci->pciDeviceId = portfix_nvml_pci_id(device, "device", "vendor");
  pci->pciSubSystemId = portfix_nvml_pci_id(device, "subsystem_device", "subsystem_vendor");
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* place, nvmlDevice_t* device) {
  unsigned domain, bus, slot;
  PORTFIX_NVML_TRY(portfix_nvml_check(place));
  if (sscanf(place, "%x:%x:%x", &domain, &bus, &slot) != 3) return NVML_ERROR_INVALID_ARGUMENT;
  for (unsigned index = 0; index < portfix_nvml_count(); ++index) {
    nvmlPciInfo_t own;
    PORTFIX_NVML_TRY(nvmlDeviceGetHandleByIndex(index, device));
    PORTFIX_NVML_TRY(nvmlDeviceGetPciInfo(*device, &own));
    if (own.domain == domain && own.bus == bus && own.device == slot) return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

static inline nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, major ? minor : NULL));
  return portfix_nvml_status(portfix_major_and_minor(major, minor, portfix_nvml_index(device)));
}

static inline nvmlReturn_t portfix_nvml_attribute(nvmlDevice_t device, hipDeviceAttribute_t attribute, int divisor,
                                                  unsigned* result) {
  int value = 0;
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, result));
  PORTFIX_NVML_TRY(portfix_nvml_status(portfix_attribute(&value, attribute, portfix_nvml_index(device))));
  *result = value / divisor;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned* bits) {
  return portfix_nvml_attribute(device, hipDeviceAttributeMemoryBusWidth, 1, bits);
}

static inline nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz) {
  if (clock == NVML_CLOCK_MEM)
    return portfix_nvml_attribute(device, hipDeviceAttributeMemoryClockRate, 1000, megahertz);
  if (clock == NVML_CLOCK_VIDEO) return NVML_ERROR_NOT_SUPPORTED;
  return portfix_nvml_attribute(device, hipDeviceAttributeClockRate, 1000, megahertz);
}

// How a device is doing.

static inline nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  int current = 0;
  size_t available = 0, total = 0;
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, memory));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipGetDevice(&current)));
  PORTFIX_NVML_TRY(portfix_nvml_status(hipSetDevice(portfix_nvml_index(device))));
  const hipError_t status = hipMemGetInfo(&available, &total);
  PORTFIX_NVML_TRY(portfix_nvml_status(hipSetDevice(current)));
  memory->total = total;
  memory->free = available;
  memory->used = total - available;
  return portfix_nvml_status(status);
}

static inline nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  nvmlMemory_t found;
  PORTFIX_NVML_TRY(nvmlDeviceGetMemoryInfo(device, memory ? &found : NULL));
  memory->total = found.total;
  memory->reserved = 0;
  memory->free = found.free;
  memory->used = found.used;
  return NVML_SUCCESS;
}

static inline nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* percents) {
  PORTFIX_NVML_TRY(portfix_nvml_check_device(device, percents));
  PORTFIX_NVML_TRY(portfix_nvml_read(device, "gpu_busy_percent", 1, &percents->gpu));
  return portfix_nvml_read(device, "mem_busy_percent", 1, &percents->memory);
}

// The GPU's first sensor, which is that at its edge if it has one.
static inline nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                                    unsigned* degrees) {
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  return portfix_nvml_read(device, "hwmon/*/temp[12]_input", 1000, degrees);
}

static inline nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  const nvmlReturn_t status = portfix_nvml_read(device, "hwmon/*/power1_average", 1000, milliwatts);
  if (status != NVML_ERROR_NOT_SUPPORTED) return status;
  return portfix_nvml_read(device, "hwmon/*/power1_input", 1000, milliwatts);
}

static inline nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return portfix_nvml_read(device, "hwmon/*/power1_cap", 1000, milliwatts);
}

static inline nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) {
  return nvmlDeviceGetPowerManagementLimit(device, milliwatts);
}

static inline nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz) {
  if (clock == NVML_CLOCK_MEM) return portfix_nvml_read(device, "hwmon/*/freq2_input", 1000000, megahertz);
  if (clock == NVML_CLOCK_VIDEO) return NVML_ERROR_NOT_SUPPORTED;
  return portfix_nvml_read(device, "hwmon/*/freq1_input", 1000000, megahertz);
}

static inline nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned* percent) {
  PORTFIX_NVML_TRY(portfix_nvml_read(device, "hwmon/*/pwm1", 1, percent));
  *percent = *percent * 100 / 255;
  return NVML_SUCCESS;
}
