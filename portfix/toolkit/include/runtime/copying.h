// CUDA is done with pageable memory when an asynchronous copy returns. HIP may use it later, so the copy is awaited.
#pragma once
#include "calls.h"

static inline int portfix_is_pageable(const void* memory) {
  if (!memory) return 0;
  const hipError_t pending = hipPeekAtLastError();
  hipPointerAttribute_t found;
  if (hipPointerGetAttributes(&found, memory) == hipSuccess) return !found.devicePointer;
  if (pending == hipSuccess) (void)hipGetLastError();
  return 1;
}

// `status` is that of a copy which was just queued. An end that is known to be on the device is given as null.
static inline hipError_t portfix_settled(hipError_t status, const void* to, const void* from, hipStream_t stream) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  if (status != hipSuccess || !(portfix_is_pageable(to) || portfix_is_pageable(from))) return status;
  if (hipStreamIsCapturing(stream, &capture) != hipSuccess || capture != hipStreamCaptureStatusNone) return status;
  return hipStreamSynchronize(stream);
}

static inline hipError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                         hipStream_t stream PORTFIX_DEFAULT(0)) {
  const hipError_t status = hipMemcpyAsync(to, from, bytes, kind, stream);
  return kind == hipMemcpyDeviceToDevice ? status : portfix_settled(status, to, from, stream);
}

static inline hipError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t pitch, size_t width,
                                           size_t height, hipMemcpyKind kind, hipStream_t stream PORTFIX_DEFAULT(0)) {
  return portfix_settled(hipMemcpy2DAsync(to, to_pitch, from, pitch, width, height, kind, stream), to, from, stream);
}

static inline hipError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int device, size_t bytes,
                                             hipStream_t stream PORTFIX_DEFAULT(0)) {
  stream = portfix_stream(stream);
  return portfix_settled(hipMemcpyPeerAsync(to, to_device, from, device, bytes, stream), to, from, stream);
}

static inline hipError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                                            size_t offset PORTFIX_DEFAULT(0),
                                            hipMemcpyKind kind PORTFIX_DEFAULT(hipMemcpyHostToDevice)) {
  return hipMemcpyToSymbol(symbol, from, bytes, offset, kind);
}

static inline hipError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes,
                                              size_t offset PORTFIX_DEFAULT(0),
                                              hipMemcpyKind kind PORTFIX_DEFAULT(hipMemcpyDeviceToHost)) {
  return hipMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

static inline hipError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                                 size_t offset PORTFIX_DEFAULT(0),
                                                 hipMemcpyKind kind PORTFIX_DEFAULT(hipMemcpyHostToDevice),
                                                 hipStream_t stream PORTFIX_DEFAULT(0)) {
  return portfix_settled(hipMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, stream), NULL, from, stream);
}

static inline hipError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes,
                                                   size_t offset PORTFIX_DEFAULT(0),
                                                   hipMemcpyKind kind PORTFIX_DEFAULT(hipMemcpyDeviceToHost),
                                                   hipStream_t stream PORTFIX_DEFAULT(0)) {
  return portfix_settled(hipMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, stream), to, NULL, stream);
}

static inline hipError_t portfix_copy_volume(const hipMemcpy3DParms* copy, hipStream_t stream) {
  const hipError_t status = hipMemcpy3DAsync(copy, stream);
  return status == hipSuccess ? portfix_settled(status, copy->dstPtr.ptr, copy->srcPtr.ptr, stream) : status;
}

#ifdef __cplusplus
// HIP's templates for symbols are missing where the default stream is per thread.
extern "C++" {
template <class Symbol>
static hipError_t cudaMemcpyToSymbol(const Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                                     hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}

template <class Symbol>
static hipError_t cudaMemcpyFromSymbol(void* to, const Symbol& symbol, size_t bytes, size_t offset = 0,
                                       hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}

template <class Symbol>
static hipError_t cudaMemcpyToSymbolAsync(const Symbol& symbol, const void* from, size_t bytes, size_t offset = 0,
                                          hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}

template <class Symbol>
static hipError_t cudaMemcpyFromSymbolAsync(void* to, const Symbol& symbol, size_t bytes, size_t offset = 0,
                                            hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}
}
#else
// arrays.h has the one for C++.
static inline hipError_t cudaMemcpy3DAsync(const hipMemcpy3DParms* copy, hipStream_t stream) {
  return portfix_copy_volume(copy, stream);
}
#endif
