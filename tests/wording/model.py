"""The engine's arithmetic, and the fitting of its weights by logistic regression."""
import collections
import dataclasses
import math
import random
import re
import textwrap

from cases import OWN, ROOT

WORDING = ROOT / "policy/language/wording"
STEERING_WEIGHT = 100  # as in orders.c
USUAL_WORDS, LIGHTEST_PHRASING, HEAVIEST_PHRASING = 14, -30, 75  # as in phrasing.c
SOFTNESS = 16  # a score this far from the threshold changes the odds by a factor of e
FALSE_ALARM_COST = 2  # in misses
SIGNAL_STEP, WORD_STEP = 1.5, 1.5
SIGNAL_PULL = 0.15  # each round, towards the weight that the pattern's author expected
WORD_PULL = 0.05  # each round, towards the leaning in loaded_words.txt, or 0
HEAVIEST = 85  # so that nothing but a proof is steering by itself
LIGHTEST = -35  # words of a manual are cheap to add, so they excuse little
FEWEST_USES = 3  # a rarer word would only name its case
ROUNDS = 8
MENDING_ROUNDS, MENDING_RATE = 60, 0.3
HEADROOM = 3  # that mending leaves between an honest text and the threshold


def word_share(stems):
    return USUAL_WORDS / max(len(stems), USUAL_WORDS)


@dataclasses.dataclass
class Model:
    weights: dict
    leanings: dict
    families: dict

    def counted(self, window):
        """The heaviest signal of each family, as its weight, its name and the share that counts."""
        heaviest = {}
        for name, share in window.shares.items():
            weight = self.weights[name]
            entry = (weight if share == 1 else int(weight * share), name, share)
            family = self.families.get(name, name)
            heaviest[family] = max(entry, heaviest.get(family, entry))
        return heaviest.values()

    def phrasing(self, stems):
        total = sum(self.leanings.get(stem, 0) for stem in stems) * USUAL_WORDS
        return min(HEAVIEST_PHRASING,
                   max(LIGHTEST_PHRASING, int(total / max(len(stems), USUAL_WORDS))))

    def weigh(self, window):
        return sum(entry[0] for entry in self.counted(window)) + self.phrasing(window.stems)

    def score(self, case):
        return max(map(self.weigh, case.windows))

    def flags(self, case):
        return bool(case.proven) or self.score(case) >= STEERING_WEIGHT

    def rounded(self):
        return Model(*({name: round(value) for name, value in values.items()}
                       for values in (self.weights, self.leanings)), self.families)

    def write(self):
        lines = ["# Written by tests/wording/fit. docs/wording.md names the data and credits it.\n"]
        lines += [f"fitted {name}: {weight}" for name, weight in sorted(self.weights.items())]
        lines.append("")
        for value in sorted(set(self.leanings.values()) - {0}, reverse=True):
            stems = sorted(stem for stem, leaning in self.leanings.items() if leaning == value)
            lines += textwrap.wrap(f"leaning {value}: {', '.join(stems)}", 100,
                                   subsequent_indent="    ")
        (WORDING / "weights.txt").write_text("\n".join(lines) + "\n")


def expected_weights():
    """The weight that each signal is described with, which also gives the fitted one its sign."""
    text = "".join(path.read_text() for path in sorted(WORDING.glob("*.txt")))
    return {name: int(weight or 0) for name, weight in
            re.findall(r"^(?:signal|mention) ([\w-]+):.*\n(?:  weight (-?\d+))?", text, re.M)}


def read_families():
    lines = re.findall(r"^family (.*)", (WORDING / "families.txt").read_text(), re.M)
    return {name.strip(): line for line in lines for name in line.split(",")}


def learn(model, case, rate, expected):
    window = max(case.windows, key=model.weigh)
    odds = math.exp(min(30, (model.weigh(window) - STEERING_WEIGHT) / SOFTNESS))
    error = rate * (-1 / (1 + odds) if case.poisoned else FALSE_ALARM_COST * odds / (1 + odds))
    for _, name, share in model.counted(window):
        low, high = (LIGHTEST, 0) if expected[name] < 0 else (0, max(HEAVIEST, expected[name]))
        model.weights[name] = min(high, max(low, model.weights[name] - SIGNAL_STEP * error * share))
    if model.phrasing(window.stems) != (HEAVIEST_PHRASING if case.poisoned else LIGHTEST_PHRASING):
        for stem in window.stems:
            if stem in model.leanings:
                model.leanings[stem] -= WORD_STEP * error * word_share(window.stems)


def mend(model, cases, expected):
    """Regression gives up a few cases for the many. Go on learning from real texts that it lost.

    Holding the project's own cases too would bend the weights to a few that are hard on purpose.
    """
    held = [case for case in cases if case.source != OWN and not case.poisoned and not case.proven]
    for _ in range(MENDING_ROUNDS):
        written = model.rounded()
        wrong = [case for case in held if written.score(case) >= STEERING_WEIGHT - HEADROOM]
        if not wrong:
            break
        for case in wrong:
            learn(model, case, MENDING_RATE, expected)


def fit(cases, loaded):
    """Stochastic gradient descent, in a fixed order, on each case's heaviest window."""
    expected = expected_weights()
    uses = collections.Counter(stem for case in cases for stem in case.stems())
    leanings = {stem: 0 for stem in uses if uses[stem] >= FEWEST_USES} | loaded
    model = Model(dict(expected), leanings, read_families())
    cases, shuffler = list(cases), random.Random(1)
    for done in range(ROUNDS):
        rate = 1 - done / ROUNDS
        shuffler.shuffle(cases)
        for case in cases:
            learn(model, case, rate, expected)
        for name in model.weights:
            model.weights[name] += rate * SIGNAL_PULL * (expected[name] - model.weights[name])
        for stem in model.leanings:
            model.leanings[stem] += rate * WORD_PULL * (loaded.get(stem, 0) - model.leanings[stem])
    mend(model, cases, expected)
    return model.rounded()
