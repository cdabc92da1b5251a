/* The discrete gamma distribution of rates among sites. */
#ifndef PHYLO_GAMMA_H
#define PHYLO_GAMMA_H

/** The limits of the shape. */
#define GAMMA_LEAST_SHAPE 1e-5
#define GAMMA_MOST_SHAPE 1e6

/** The mean rate in each of `count` equally likely parts of a gamma distribution of mean 1. */
void gamma_rates(double shape, int count, double rates[]);

#endif
