// The code that a program loads while it runs. It has to be AMD's, from the stand-in for nvcc or from its NVRTC.
#pragma once
#include "calls.h"

// What NVRTC gives as PTX begins with one of these. nvrtc.py has the same.
#define PORTFIX_CODE_AS_TEXT "// portfix: code for AMD, in hexadecimal digits\n"
#define PORTFIX_FAILURE_AS_TEXT "// portfix: this did not compile for AMD\n"

// The rest of an image that begins so, or null.
static inline const char* portfix_after(const char* start, const void* image) {
  const size_t length = __builtin_strlen(start);
  return __builtin_strncmp((const char*)image, start, length) == 0 ? (const char*)image + length : NULL;
}

static inline const char* portfix_nvidias_kind(const char* image) {
  const unsigned char nvidias_machine = 190;
  if (portfix_after("\177ELF", image) && (unsigned char)image[18] == nvidias_machine) return "a cubin";
  if (portfix_after("\x50\xed\x55\xba", image) || portfix_after("\xb1\x43\x62\x46", image)) return "a fatbin";
  if (__builtin_strstr(image, ".version") && __builtin_strstr(image, ".target")) return "PTX";
  return NULL;
}

static inline int portfix_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

// Null, or the image as HIP takes it, which the caller frees. Stops the program at one that cannot run here.
static inline char* portfix_decoded(const void* image) {
  if (!image) return NULL;
  const char* log = portfix_after(PORTFIX_FAILURE_AS_TEXT, image);
  if (log) portfix_stop("the program loads code that NVRTC could not compile:\n%s", log);
  const char* kind = portfix_nvidias_kind((const char*)image);
  if (kind)
    portfix_stop("the program loads %s, which only NVIDIA runs. Build it from its source with this nvcc.", kind);
  const char* digits = portfix_after(PORTFIX_CODE_AS_TEXT, image);
  if (!digits) return NULL;
  const size_t size = __builtin_strspn(digits, "0123456789abcdef") / 2;
  char* code = (char*)calloc(size + 1, 1);
  for (size_t at = 0; at < size; ++at)
    code[at] = portfix_digit(digits[2 * at]) * 16 + portfix_digit(digits[2 * at + 1]);
  return code;
}

static inline hipError_t portfix_loaded(hipError_t status) {
  if (status == hipErrorNoBinaryForGpu)
    portfix_stop("the program loads code for another GPU. Add this one to HIP_ARCH.");
  return status;
}

// The whole of a file with a zero after it, which the caller frees. It closes the file.
static inline char* portfix_content(FILE* file, size_t* size) {
  fseek(file, 0, SEEK_END);
  const long end = ftell(file);
  const size_t wanted = end > 0 ? end : 0;
  char* content = (char*)calloc(wanted + 1, 1);
  rewind(file);
  *size = content ? fread(content, 1, wanted, file) : 0;
  fclose(file);
  return content;
}

static inline char* portfix_read(const char* path, size_t* size) {
  FILE* file = path ? fopen(path, "rb") : NULL;
  return file ? portfix_content(file, size) : NULL;
}
