"""Vector types such as `float4`, which HIP defines differently."""
