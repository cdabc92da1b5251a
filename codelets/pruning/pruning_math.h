#ifndef CODELETS_PRUNING_MATH_H
#define CODELETS_PRUNING_MATH_H

#include "codelets/common/lanes.h"
#include "codelets/pruning/pruning.h"

enum { STATES = PRUNING_STATES, MATRIX = STATES * STATES, EDGES = 3 };

/* Adding a small whole number to this leaves it, plus a double's bias, in the low bits. */
#define EXPONENT_CARRIER (0x1p52 + 1023)

/** Likelihoods times 2^exponent. Each category has its own, and every node checks it, so nothing
 *  that matters can underflow. */
struct message {
    lanes at[STATES];
    lanes exponent;
};

/** 2^n, for whole n up to 1023; 0 from -1023 down. */
HOST_DEVICE lanes power_of_two(lanes n)
{
    return lanes_of_word(lanes_to_word(lanes_max(n, lanes_all(-1023)) + EXPONENT_CARRIER) << 52);
}

/** e^x - 1, for x up to a little over 0. */
HOST_DEVICE lanes decayed(lanes x)
{
    x = lanes_max(x, lanes_all(-700));
    const lanes n = (x * 0x1.71547652b82fep0 + 0x1.8p52) - 0x1.8p52;
    const lanes rest = (x - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
    lanes series = lanes_all(1);

    for (int term = 13; term > 1; term--)
        series = 1 + series * (rest * (1.0 / term));
    const lanes scale = power_of_two(n);
    return scale * (rest * series) + (scale - 1);
}

/** Entries from `entry` on of a transition matrix, given its modes' decayed(). */
HOST_DEVICE lanes transition(const struct pruning_model *model, const double decays[], int entry)
{
    lanes sum = lanes_of_bits(0x8421U >> entry); /* the diagonal */
    for (int k = 0; k < PRUNING_MODES; k++)
        sum += decays[k] * lanes_load(model->modes[k] + entry);
    return lanes_max(sum, lanes_all(0));
}

/* Pointers to values are to the first lane's, and `lane` is that one's number in the item. */

HOST_DEVICE struct message message_load(const double *values)
{
    struct message message;
    for (int i = 0; i < STATES; i++, values += PRUNING_BLOCK)
        message.at[i] = lanes_load(values);
    message.exponent = lanes_load(values);
    return message;
}

HOST_DEVICE void message_store(double *values, struct message message)
{
    for (int i = 0; i < STATES; i++, values += PRUNING_BLOCK)
        lanes_store(values, message.at[i], false);
    lanes_store(values, message.exponent, false);
}

HOST_DEVICE struct message message_of_tip(const pruning_states states, int lane)
{
    struct message message;
    for (int i = 0; i < STATES; i++)
        message.at[i] = lanes_of_bits((unsigned)states[i] >> lane);
    message.exponent = lanes_all(0);
    return message;
}

/** One state's likelihood at the top of a branch, from its row of the matrix. */
HOST_DEVICE lanes state_carry(const double row[STATES], struct message below)
{
    return row[0] * below.at[0] + row[1] * below.at[1] + row[2] * below.at[2] +
           row[3] * below.at[3];
}

HOST_DEVICE lanes message_largest(struct message message)
{
    return lanes_max(lanes_max(message.at[0], message.at[1]),
                     lanes_max(message.at[2], message.at[3]));
}

HOST_DEVICE bool message_is_small(struct message message)
{
    return lanes_any_under(message_largest(message), 0x1p-200);
}

/** The same likelihoods, with the largest from 1 to 2. */
HOST_DEVICE struct message message_scaled_up(struct message message)
{
    const lanes exponent = lanes_of_word(lanes_to_word(message_largest(message)) >> 52 |
                                         lanes_to_word(lanes_all(0x1p52))) -
                           EXPONENT_CARRIER;
    const lanes scale = lanes_of_word(lanes_to_word(EXPONENT_CARRIER - exponent) << 52);
    for (int i = 0; i < STATES; i++)
        message.at[i] *= scale;
    message.exponent += exponent;
    return message;
}

/** Up a branch. */
HOST_DEVICE struct message message_carry(const double *matrix, struct message below)
{
    struct message above;
    for (int i = 0; i < STATES; i++, matrix += STATES)
        above.at[i] = state_carry(matrix, below);
    above.exponent = below.exponent;
    return above;
}

/** Their product, scaled up if it has grown small. */
HOST_DEVICE struct message message_join(struct message left, struct message right)
{
    for (int i = 0; i < STATES; i++)
        left.at[i] *= right.at[i];
    left.exponent += right.exponent;
    return __builtin_expect(message_is_small(left), 0) ? message_scaled_up(left) : left;
}

/** A likelihood, as `value` times 2^exponent. */
struct scaled {
    lanes value, exponent;
};

HOST_DEVICE struct scaled scaled_zero(void)
{
    const struct scaled zero = {lanes_all(0), lanes_all(-0x1p40)};
    return zero;
}

HOST_DEVICE struct scaled scaled_add(struct scaled a, struct scaled b)
{
    struct scaled sum;
    sum.exponent = lanes_max(a.exponent, b.exponent);
    sum.value = a.value * power_of_two(a.exponent - sum.exponent) +
                b.value * power_of_two(b.exponent - sum.exponent);
    return sum;
}

/** One category's part of a pattern's likelihood, from the message that reaches the root. */
HOST_DEVICE struct scaled at_root(const struct pruning_model *model, struct message root,
                                  struct message last)
{
    struct scaled part = {lanes_all(0), last.exponent};
    for (int i = 0; i < STATES; i++)
        part.value += model->frequencies[i] * root.at[i] * last.at[i];
    part.value *= (1 - model->pinvar) / (double)model->categories;
    return part;
}

/** The categories' parts, with that of the sites that never change. */
HOST_DEVICE struct scaled with_invariable(const struct pruning_model *model,
                                          const struct pruning_sites *sites, int lane,
                                          struct scaled sum)
{
    const struct message allowed = message_of_tip(sites->constant, lane);
    struct scaled part = {lanes_all(0), lanes_all(0)};
    for (int i = 0; i < STATES; i++)
        part.value += model->pinvar * model->frequencies[i] * allowed.at[i];
    part.exponent = lanes_if_zero(part.value, scaled_zero().exponent, part.exponent);
    return scaled_add(sum, part);
}

HOST_DEVICE double pattern_term(double weight, double value, double exponent)
{
    return weight * (log(value) + exponent * 0x1.62e42fefa39efp-1);
}

HOST_DEVICE double item_term(double patterns)
{
    return rint(patterns * 0x1p24) * 0x1p-24;
}

#endif
