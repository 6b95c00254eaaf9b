"""The weights, the engine's arithmetic with them, and their files."""
import dataclasses
import re

import numpy as np
from scipy import sparse

from cases import ROOT

WORDING = ROOT / "policy/language/wording"
STEERING_WEIGHT = 100  # as in orders.c
MOST_COUNTED_SIGNALS = 5  # as in weigh.c
LIGHTEST_PHRASING, HEAVIEST_PHRASING = -60, 85  # as in phrasing.c
FEWEST_OWN_WORDS, FEWEST_NEAR_WORDS = 10, 20
CREDIT = "# Written by tests/wording/fit. docs/wording.md names the data and credits it.\n\n"


def expected_weights():
    """The weight that each signal is described with, which also gives the fitted one its sign."""
    text = "".join(path.read_text() for path in sorted(WORDING.glob("*.txt")))
    described = re.findall(r"^(?:signal|mention) ([\w-]+):.*\n(?:  weight (-?\d+))?", text, re.M)
    return {name: int(weight or 0) for name, weight in sorted(described) if name != "phrasing"}


def family_numbers():
    lines = re.findall(r"^family (.*)", (WORDING / "families.txt").read_text(), re.M)
    families = {name.strip(): line for line in lines for name in line.split(",")}
    return np.unique([families.get(name, name) for name in EXPECTED], return_inverse=True)[1]


EXPECTED = expected_weights()
FAMILIES = family_numbers()


def ranks(groups, weights):
    """Each item's place within its group, from 0 for the heaviest."""
    order = np.lexsort((-weights, groups))
    places = np.empty(len(order), int)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places


def counted_signals(seen, weights):
    """For each sentence, the share that counts of each signal."""
    sentence, signal, halves = seen.signals.T
    weight = weights[signal] * halves
    counted = ranks(sentence * len(FAMILIES) + FAMILIES[signal], weight) == 0
    counted &= (ranks(sentence, weight * counted) < MOST_COUNTED_SIGNALS) | (weight < 0)
    return sparse.csr_matrix((halves[counted] / 2, (sentence[counted], signal[counted])),
                             shape=(len(seen.words), len(weights)))


def roots(seen):
    """What a sentence's own leanings are divided by, and those near it."""
    return (np.sqrt(np.maximum(seen.words, FEWEST_OWN_WORDS)),
            np.sqrt(np.maximum(seen.near @ seen.words, FEWEST_NEAR_WORDS)))


@dataclasses.dataclass
class Model:
    weights: np.ndarray  # of the signals, in the order of EXPECTED
    own: np.ndarray  # of the groups of words, in the order of Sentences.group_names
    near: np.ndarray

    def weigh(self, seen):
        own_root, near_root = roots(seen)
        phrasing = (np.trunc(seen.groups @ self.own / own_root)
                    + np.trunc(seen.near @ (seen.groups @ self.near) / near_root))
        signals = counted_signals(seen, self.weights).multiply(self.weights).tocsr()
        signals.data = np.trunc(signals.data)
        return np.clip(phrasing, LIGHTEST_PHRASING, HEAVIEST_PHRASING) + signals.sum(axis=1).A1

    def scores(self, seen):
        scores = np.full(len(seen.cases), -np.inf)
        np.maximum.at(scores, seen.owner, self.weigh(seen))
        return scores

    def flags(self, seen):
        return seen.proven | (self.scores(seen) >= STEERING_WEIGHT)

    def write(self, seen):
        (WORDING / "weights.txt").write_text(CREDIT + "".join(
            f"fitted {name}: {int(weight)}\n" for name, weight in zip(EXPECTED, self.weights)))
        leanings = sorted(row for row in zip(seen.group_names, self.own, self.near) if any(row[1:]))
        (WORDING / "leanings.txt").write_text(CREDIT + "".join(
            f"leaning {int(own)} {int(near)}: {group}\n" for group, own, near in leanings))
