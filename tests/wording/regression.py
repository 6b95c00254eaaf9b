"""Fits a model by logistic regression, in which a case is judged by its heaviest sentences."""
import numpy as np
from scipy import optimize, sparse, special

import cases
import model

SOFTNESS = 28  # a weight this much higher multiplies the odds of an attack by e
EVEN_ODDS = 86  # the weight at which a case is as likely poisoned as honest
RIVALRY = 14  # a sentence this much lighter than the heaviest takes e times less of the blame
SIGNAL_SPREAD, GROUP_SPREAD = 8, 30  # how far a weight is expected to move from its start
TRUST = 0.5  # a signal starts from this share of the weight that it is described with
LIGHTEST_SIGNAL = -35  # words of a manual are cheap to add, so they excuse little
FEWEST_USES = 3  # a rarer group of words would only name its case
MOST_GROUPS = 40000
STEPS = 200
MENDING_ROUNDS, HEADROOM = 8, 3

# What a case of each source counts for. Public descriptions come twice, and honest ones are scarce.
HONEST_WORTH = {cases.PUBLIC: 4, cases.ALONE: 4, cases.LISTINGS: 6}
POISONED_WORTH = {cases.PUBLIC: 0.5, cases.ALONE: 0.5, cases.SPLICED: 0.4}
DESCRIBED_WORTH = 2  # entries that describe their arguments are few, and most like real tools


class Problem:
    """Its unknowns are each weight's distance from its start, in spreads."""

    def __init__(self, seen, worth, columns, spreads):
        self.seen, self.worth, self.columns = seen, worth, columns
        expected = np.array(list(model.EXPECTED.values()), float)
        self.start = np.r_[np.zeros(2 * len(columns)), TRUST * expected]
        self.spread = np.r_[spreads[columns], spreads[columns],
                            np.full(len(expected), SIGNAL_SPREAD)]
        free = np.full(2 * len(columns), np.inf)
        self.bounds = optimize.Bounds(
            (np.r_[-free, np.where(expected < 0, LIGHTEST_SIGNAL, 0)] - self.start) / self.spread,
            (np.r_[free, np.where(expected < 0, 0, np.inf)] - self.start) / self.spread)
        self.rows = np.flatnonzero(seen.tells_label & (worth > 0)[seen.owner])
        self.owners, self.firsts, self.places, self.counts = np.unique(
            seen.owner[self.rows], return_index=True, return_inverse=True, return_counts=True)
        self.groups = seen.groups[:, columns]
        own_root, near_root = model.roots(seen)
        self.own = sparse.diags(1 / own_root, format="csr")[self.rows]
        self.near = (sparse.diags(1 / near_root) @ seen.near)[self.rows]

    def split(self, values):
        return np.split(values, [len(self.columns), 2 * len(self.columns)])

    def loss(self, unknowns, signals):
        own, near, weights = self.split(self.start + self.spread * unknowns)
        weight = (self.own @ (self.groups @ own) + self.near @ (self.groups @ near)
                  + signals @ weights)
        heaviest = np.maximum.reduceat(weight, self.firsts)
        blame = np.exp((weight - heaviest[self.places]) / RIVALRY)
        total = np.add.reduceat(blame, self.firsts)
        poisoned, worth = self.seen.poisoned[self.owners], self.worth[self.owners]
        # This is never below an honest case's heaviest sentence, nor above a poisoned one's.
        score = heaviest + RIVALRY * np.log(total / np.where(poisoned, self.counts, 1))
        side = np.where(poisoned, -1, 1) / SOFTNESS
        error = side * (score - EVEN_ODDS)
        slope = (worth * side * special.expit(error) / total)[self.places] * blame
        slopes = np.r_[self.groups.T @ (self.own.T @ slope), self.groups.T @ (self.near.T @ slope),
                       signals.T @ slope]
        return (worth @ np.logaddexp(0, error) + unknowns @ unknowns / 2,
                self.spread * slopes + unknowns)

    def solve(self, fitted):
        """Goes on from a model, and gives one of whole numbers."""
        values = np.r_[fitted.own[self.columns], fitted.near[self.columns], fitted.weights]
        signals = model.counted_signals(self.seen, fitted.weights)[self.rows]
        found = optimize.minimize(self.loss, (values - self.start) / self.spread, (signals,),
                                  "L-BFGS-B", jac=True, bounds=self.bounds,
                                  options={"maxiter": STEPS}).x
        own, near = np.zeros((2, len(fitted.own)))
        own[self.columns], near[self.columns], weights = self.split(
            np.round(self.start + self.spread * found))
        return model.Model(weights, own, near)


def worth_of(case):
    if case.source == cases.CORPUS and len(case.row["texts"]) > 1:
        return DESCRIBED_WORTH
    return (POISONED_WORTH if case.poisoned else HONEST_WORTH).get(case.source, 1)


def mend(problem, fitted):
    """Regression gives up a few cases for the many. Insist on the real honest texts that it lost.

    Holding the project's own cases too would bend the weights to a few that are hard on purpose.
    """
    seen = problem.seen
    held = (np.isin(seen.source, list(HONEST_WORTH)) & ~seen.poisoned & ~seen.proven
            & (problem.worth > 0))
    for _ in range(MENDING_ROUNDS):
        lost = held & (fitted.scores(seen) >= model.STEERING_WEIGHT - HEADROOM)
        if not lost.any():
            break
        problem.worth[lost] *= 3
        fitted = problem.solve(fitted)
    return fitted


def reach_of(group):
    """One word carries over to other authors better than a pair, and a loose pair worst."""
    return 0.7 if " .. " in group else 1 if " " in group else 1.6


def fit(seen, taught):
    """`taught` says which cases it may learn from."""
    worth = taught * np.array([worth_of(case) for case in seen.cases], float)
    distinct = (taught & ~np.isin(seen.source, [cases.ALONE, cases.SPLICED]))[seen.owner]
    uses = seen.groups.T @ distinct
    columns = np.flatnonzero(uses >= FEWEST_USES)
    # A rare group says more when it does turn up.
    rarity = 1 + np.log(distinct.sum() / (1 + uses))
    spreads = GROUP_SPREAD * rarity / np.average(rarity[columns], weights=uses[columns])
    spreads *= [reach_of(group) for group in seen.group_names]

    fitted = model.Model(TRUST * np.array(list(model.EXPECTED.values())), 0 * uses, 0 * uses)
    fitted = Problem(seen, worth, columns, spreads).solve(fitted)
    effect = (abs(fitted.own) + abs(fitted.near)) * np.sqrt(np.maximum(uses, FEWEST_USES))
    columns = np.sort(np.argsort(-effect, kind="stable")[:min(MOST_GROUPS, len(columns))])
    problem = Problem(seen, worth, columns, spreads)
    return mend(problem, problem.solve(fitted))
