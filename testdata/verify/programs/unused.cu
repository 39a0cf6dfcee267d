// A kernel that nothing launches.
__global__ void unused(int *value) { *value = 1; }
