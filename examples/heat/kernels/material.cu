__device__ float conductivity(float temperature) { return 0.2f / (1.0f + 0.001f * temperature); }
