// Jacobi sweeps for Poisson's equation, one for each launch: the peer of yoke vorticity's.
//
//     jacobi_plain NODES SWEEPS
//
// It prints the node updates a second when they are launched one by one, and from a CUDA graph.
#include <chrono>
#include <cstdio>
#include <cstdlib>

enum { ACROSS = 64, UP = 4, GRAPH_SWEEPS = 64 };

static __global__ void sweep(const double *__restrict__ f, const double *__restrict__ psi,
                             double *__restrict__ next, int nodes, size_t pitch)
{
    const int x = (int)(blockIdx.x * ACROSS + threadIdx.x);
    const int y = (int)(blockIdx.y * UP + threadIdx.y);
    const size_t at = y * pitch + x;
    if (x > 0 && y > 0 && x < nodes - 1 && y < nodes - 1)
        next[at] = 0.25 * (f[at] + psi[at - 1] + psi[at + 1] + psi[at - pitch] + psi[at + pitch]);
}

template <typename Launch> static double seconds_for(long count, Launch launch)
{
    launch();
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++)
        launch();
    cudaDeviceSynchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int argc, char **argv)
{
    const int nodes = argc == 3 ? (int)strtol(argv[1], nullptr, 10) : 0;
    const long batches = argc == 3 ? strtol(argv[2], nullptr, 10) / GRAPH_SWEEPS : 0;
    if (nodes < 3 || batches < 1) {
        fprintf(stderr, "usage: jacobi_plain NODES SWEEPS, with %d sweeps or more\n", GRAPH_SWEEPS);
        return 2;
    }
    const size_t pitch = ((size_t)nodes + 15) / 16 * 16;
    double *arrays[3] = {};
    for (double *&array : arrays) {
        cudaMalloc(&array, pitch * nodes * sizeof(double));
        cudaMemset(array, 0x3f, pitch * nodes * sizeof(double));
    }
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    const auto launch = [&] {
        for (int s = 0; s < GRAPH_SWEEPS; s++)
            sweep<<<dim3((nodes - 1) / ACROSS + 1, (nodes - 1) / UP + 1), dim3(ACROSS, UP), 0,
                    stream>>>(arrays[2], arrays[s % 2], arrays[!(s % 2)], nodes, pitch);
    };
    const double one_by_one = seconds_for(batches, launch);

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    const double replayed = seconds_for(batches, [&] { cudaGraphLaunch(executable, stream); });

    if (const cudaError_t error = cudaGetLastError()) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    const double updates = (nodes - 2.0) * (nodes - 2.0) * (double)(batches * GRAPH_SWEEPS);
    printf("%.6g %.6g\n", updates / one_by_one, updates / replayed);
    return 0;
}
