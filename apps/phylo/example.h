/* The made-up data that the phylogenetic apps run on when they are given none. */
#ifndef PHYLO_EXAMPLE_H
#define PHYLO_EXAMPLE_H

#define EXAMPLE_ALIGNMENT                                                                          \
    ">ash\nACGTTGCAAGTCCGATTACAGGCTAACGTTAGCCATGATCGGATTCAGTACCGTTAAGCT\n"                         \
    ">beech\nACGTTGCAAGTCCGATTGCAGGCTAACGCTAGCCATGATCGGATTCAGTACCGTTAAGTT\n"                       \
    ">cedar\nACATTGCAAGTTCGATTGCAGGCCAACGCTAGCTATGATCGGGTTCAGTACCATTAAGTT\n"                       \
    ">dogwood\nACATTGCGAGTTCGACTGCAAGCCAACGCTGGCTATGACCGGGTTCAGCACCATTAAGTT\n"                     \
    ">elm\nACATTGCGAGTTCGACTGCAAGCCAATGCTGGCTATGACCGGGTTAAGCACCATTGAGTT\n"                         \
    ">fir\nATATTGCAAGTTCGACTGCAGGCCAACGCTGGCTACGATCGGGTTCAGTACTATTAAGTC\n"

#define EXAMPLE_TREE                                                                               \
    "(ash:0.05,beech:0.01,(cedar:0.01,(fir:0.07,(dogwood:0.01,elm:0.05):0.07):0.03):0.1);"

#endif
