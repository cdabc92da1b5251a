/* OCCA compiles its kernels as the program runs, so the program carries their text. */
const char OCCA_SOURCE[] = {
#embed "arithmetic.h"
    ,
#embed "occa.okl"
    , 0};
