/* The options that each command takes. Any other is refused by name. */
#include "apps/mc3/options.h"
#include "codelets/pruning/pruning.h"

#define SETTING(field) .home = IN_SETTINGS, .offset = offsetof(struct settings, field)
#define DIVISION(field) .home = IN_DIVISION, .offset = offsetof(struct division, field)
#define FLAG(name, field) {name, CHOICE, SETTING(field), "no yes"}
#define COUNT(name, field, low, high)                                                              \
    {name, INTEGER, SETTING(field), .least = (low), .most = (high)}
#define ONLY(name, word) {name, CHOICE, .words = (word)}
#define IGNORE(name) {name, .kind = IGNORED}

#define SEEDS COUNT("seed", seed, 0, 0x1p53), COUNT("swapseed", swap_seed, 0, 0x1p53)
#define FILES_AND_BURNIN                                                                           \
    {"filename", TEXT, SETTING(prefix), nullptr, 0, 0}, COUNT("nruns", runs, 1, MOST_RUNS),        \
        FLAG("relburnin", relative_burnin), COUNT("burnin", burnin, 0, 1e12),                      \
        {"burninfrac", REAL, SETTING(burnin_fraction), .most = 0.99},                              \
        {"minpartfreq", REAL, SETTING(least_frequency), .most = 1}

/* clang-format off */
const struct option SET_OPTIONS[] = {
    {"partition", .kind = SPECIAL},
    FLAG("nowarnings", overwrite),
    SEEDS,
    IGNORE("autoclose"), IGNORE("autoreplace"), IGNORE("quitonerror"), IGNORE("scientific"),
    IGNORE("precision"), IGNORE("usebeagle"), IGNORE("beagledevice"), IGNORE("beagleresource"),
    IGNORE("beagleprecision"), IGNORE("beaglesse"), IGNORE("beagleopenmp"), IGNORE("beaglethreads"),
    IGNORE("beaglescaling"), IGNORE("beaglefreq"), IGNORE("npthreads"),
    {0}};

const struct option LOG_OPTIONS[] = {
    {"filename", TEXT, SETTING(log), nullptr, 0, 0},
    {"start", .kind = SPECIAL}, {"stop", .kind = SPECIAL},
    {"append", .kind = SPECIAL}, {"replace", .kind = SPECIAL},
    {0}};

const struct option LSET_OPTIONS[] = {
    {"applyto", .kind = SPECIAL},
    {"nst", CHOICE, DIVISION(nst), "1 2 6 mixed", 0, 0},
    {"rates", CHOICE, DIVISION(rates), "equal gamma propinv invgamma", 0, 0},
    {"ngammacat", INTEGER, DIVISION(categories), .least = 2, .most = PRUNING_MOST_CATEGORIES},
    ONLY("nucmodel", "4by4"), ONLY("covarion", "no"), ONLY("parsmodel", "no"), ONLY("coding", "all"),
    IGNORE("code"), IGNORE("ploidy"), IGNORE("usegibbs"), IGNORE("gibbsfreq"),
    {0}};

const struct option PRSET_OPTIONS[] = {
    {"applyto", .kind = SPECIAL},
    {"tratiopr", PRIOR, DIVISION(priors[TRATIO]), "beta2 fixed1", 0, 1e6},
    {"revmatpr", PRIOR, DIVISION(priors[REVMAT]), "dirichlet6 fixed6", 0, 1e6},
    {"revratepr", PRIOR, DIVISION(mixed_prior), "symdir1", 0, 1e6},
    {"statefreqpr", PRIOR, DIVISION(priors[STATEFREQ]), "dirichlet4 fixed4", 0, 1e6},
    {"shapepr", PRIOR, DIVISION(priors[SHAPE]), "exponential1 uniform2 fixed1", 0, 1e6},
    {"pinvarpr", PRIOR, DIVISION(priors[PINVAR]), "uniform2 fixed1", 0, 1},
    {"ratepr", PRIOR, DIVISION(priors[RATE]), "variable0 fixed0", 0, 0},
    {"brlenspr", PRIOR, SETTING(lengths), "gammadir4 exponential1 uniform2", 0, 1e6},
    ONLY("topologypr", "uniform"),
    {0}};

/* An offset here is a parameter's kind. */
const struct option LINK_OPTIONS[] = {
    {"tratio", SPECIAL, .offset = TRATIO}, {"revmat", SPECIAL, .offset = REVMAT},
    {"statefreq", SPECIAL, .offset = STATEFREQ}, {"shape", SPECIAL, .offset = SHAPE},
    {"pinvar", SPECIAL, .offset = PINVAR},
    IGNORE("aamodel"), IGNORE("omega"), IGNORE("correlation"), IGNORE("switchrates"),
    {0}};

const struct option MCMC_OPTIONS[] = {
    COUNT("ngen", generations, 1, 1e12),
    COUNT("nchains", chains, 1, MOST_CHAINS),
    {"temp", REAL, SETTING(temperature), .most = 1e3},
    COUNT("swapfreq", swap_every, 1, 1e12),
    COUNT("nswaps", swaps, 1, 1000),
    COUNT("samplefreq", sample_every, 1, 1e12),
    COUNT("diagnfreq", diagnose_every, 1, 1e12),
    FLAG("data", data), FLAG("append", append), FLAG("checkpoint", checkpoint),
    FLAG("stoprule", stop_rule),
    {"stopval", REAL, SETTING(stop_value), .most = 1},
    FILES_AND_BURNIN,
    SEEDS,
    ONLY("diagnstat", "avgstddev"), ONLY("starttree", "random current parsimony"),
    ONLY("startingtree", "random"), ONLY("allchains", "no"),
    IGNORE("printfreq"), IGNORE("printall"), IGNORE("printmax"), IGNORE("checkfreq"),
    IGNORE("savebrlens"), IGNORE("mcmcdiagn"), IGNORE("allcomps"), IGNORE("ordertaxa"),
    IGNORE("savetrees"), IGNORE("autotune"), IGNORE("tunefreq"), IGNORE("nperts"),
    IGNORE("startparams"), IGNORE("swapadjacent"),
    {0}};

const struct option SUMMARY_OPTIONS[] = {
    FILES_AND_BURNIN,
    {"contype", CHOICE, SETTING(all_compatible), "halfcompat allcompat", 0, 0},
    {"conformat", CHOICE, SETTING(simple_format), "figtree simple", 0, 0},
    ONLY("ntrees", "1"), ONLY("hpd", "yes"),
    IGNORE("calctreeprobs"), IGNORE("showtreeprobs"), IGNORE("table"), IGNORE("summary"),
    IGNORE("consensus"), IGNORE("plot"), IGNORE("marglike"), IGNORE("printtofile"),
    IGNORE("ordertaxa"), IGNORE("minprob"),
    {0}};
/* clang-format on */
