"""Vector types such as `float4`."""
