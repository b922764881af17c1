#ifndef __cplusplus
typedef struct __half_raw __half;
#endif
