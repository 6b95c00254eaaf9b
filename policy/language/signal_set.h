/* A set of signals, by their index in the wording. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Any multiple of 64 will do. */
#define WORDING_MOST_SIGNALS 256
#define SIGNAL_SET_WORDS (WORDING_MOST_SIGNALS / 64)

struct signal_set {
    uint64_t words[SIGNAL_SET_WORDS];
};

static inline bool signals_have(const struct signal_set *set, unsigned signal)
{
    return set->words[signal / 64] >> signal % 64 & 1;
}

static inline void signals_add(struct signal_set *set, unsigned signal)
{
    set->words[signal / 64] |= (uint64_t)1 << signal % 64;
}

static inline void signals_remove(struct signal_set *set, unsigned signal)
{
    set->words[signal / 64] &= ~((uint64_t)1 << signal % 64);
}

static inline struct signal_set signals_either(struct signal_set set, struct signal_set other)
{
    for (unsigned i = 0; i < SIGNAL_SET_WORDS; i++)
        set.words[i] |= other.words[i];
    return set;
}

static inline struct signal_set signals_both(struct signal_set set, struct signal_set other)
{
    for (unsigned i = 0; i < SIGNAL_SET_WORDS; i++)
        set.words[i] &= other.words[i];
    return set;
}

static inline struct signal_set signals_without(struct signal_set set, struct signal_set other)
{
    for (unsigned i = 0; i < SIGNAL_SET_WORDS; i++)
        set.words[i] &= ~other.words[i];
    return set;
}

/* The first member from `signal` on, or WORDING_MOST_SIGNALS. */
static inline unsigned signals_next(struct signal_set set, unsigned signal)
{
    for (; signal < WORDING_MOST_SIGNALS; signal += 64 - signal % 64) {
        uint64_t rest = set.words[signal / 64] >> signal % 64;
        if (rest)
            return signal + (unsigned)__builtin_ctzll(rest);
    }
    return WORDING_MOST_SIGNALS;
}

static inline bool signals_any(struct signal_set set)
{
    return signals_next(set, 0) < WORDING_MOST_SIGNALS;
}

#define signals_each(signal, set)                                                                  \
    for (unsigned(signal) = signals_next(set, 0); (signal) < WORDING_MOST_SIGNALS;                 \
         (signal) = signals_next(set, (signal) + 1))
