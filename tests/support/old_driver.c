/* Built as libcuda.so.1, this stands in for an NVIDIA driver from the days of CUDA 11.4. */

[[gnu::visibility("default")]] int cuDriverGetVersion(int *version);

int cuDriverGetVersion(int *version)
{
    *version = 11040;
    return 0;
}
